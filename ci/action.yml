name: pqrig
description: Stop a pull request that breaks, leaks, slows or grows a post-quantum implementation.

inputs:
  path:
    description: The folder of an implementation, or of several.
    default: .
  base:
    description: The commit to hold it to, or `none`. By default, what the change is made on top of.
    default: ""
  options:
    description: More options of `pqrig gate`, such as `--target m4-sim --fail-above 2`.
    default: ""
  server:
    description: The address of a pqrig service. Without one, the work is done on this machine.
    default: ""
  token:
    description: A token of that service.
    default: ""
  junit:
    description: Where to write the checks as JUnit XML.
    default: pqrig.xml
  summary:
    description: Where to write the summary in Markdown.
    default: pqrig.md
  sarif:
    description: Where to write the findings as SARIF.
    default: pqrig.sarif
  benchmarks:
    description: Where to write the figures, for github-action-benchmark.
    default: pqrig.json

runs:
  using: composite
  steps:
    - name: Set up pqrig
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/setup.sh"
        echo "$GITHUB_ACTION_PATH/../.venv/bin" >>"$GITHUB_PATH"
    - name: Hold the change to its base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, fromJSON('"\n"')) }}
        SUBJECT: ${{ inputs.path }}
        OPTIONS: ${{ inputs.options }}
        JUNIT: ${{ inputs.junit }}
        SUMMARY: ${{ inputs.summary }}
        SARIF: ${{ inputs.sarif }}
        BENCHMARKS: ${{ inputs.benchmarks }}
        PQRIG_RECORD: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && 'yes' || '' }}
        PQRIG_SERVER: ${{ inputs.server }}
        PQRIG_TOKEN: ${{ inputs.token }}
        PQRIG_REPOSITORY: ${{ github.repository }}
        PQRIG_BRANCH: ${{ github.head_ref || github.ref_name }}
      run: '"$GITHUB_ACTION_PATH/github.sh"'
