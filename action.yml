name: hlotool check-support
description: Marks the Python lines whose ops a backend would refuse, and writes a summary of the job.
branding: {icon: cpu, color: blue}

inputs:
  files:
    description: The modules to check, as paths or globs, one on each line
    required: true
  backend:
    description: A built-in backend or a backend file; several with commas
    required: true
  device:
    description: The chip, as a built-in name or a device file
  baseline:
    description: A file of findings that are accepted
  fail-on:
    description: Also fail on `unknown`, or on that and `caveat`
  annotate:
    description: Whether to mark the Python line (`source`) or the module's (`hlo`)
    default: source
  args:
    description: Further options of check-support, one on each line

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" locate'
    - id: restore
      if: steps.locate.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/hlotool/bin
        key: ${{ steps.locate.outputs.key }}
    - if: steps.locate.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" build'
    # Saved at once, since a job that fails saves nothing at its end.
    - if: steps.locate.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/hlotool/bin
        key: ${{ steps.locate.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-action" check'
      env:
        INPUT_FILES: ${{ inputs.files }}
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_DEVICE: ${{ inputs.device }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ANNOTATE: ${{ inputs.annotate }}
        INPUT_ARGS: ${{ inputs.args }}
