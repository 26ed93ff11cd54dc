# Both hooks run the hlotool that is installed on the machine.
- id: hlotool-verify
  name: hlotool verify
  description: Checks that HLO and StableHLO modules are valid.
  entry: hlotool verify -q
  language: system
  files: \.(hlo|stablehlo|mlir|mlirbc|jaxexport)$
  require_serial: true
- id: hlotool-check-support
  name: hlotool check-support
  description: Checks HLO and StableHLO modules against the backend named in `args`.
  entry: hlotool check-support -q
  language: system
  files: \.(hlo|stablehlo|mlir|mlirbc|jaxexport)$
  require_serial: true
