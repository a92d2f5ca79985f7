# Labels only, whatever the service offers.
defaults:
  - active
  - _self_

readings: null
