"""Views of records: pictures, tables, the HTML report and the W&B workspace."""
