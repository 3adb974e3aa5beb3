name: Refresh the catalog

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  id-token: write
  pull-requests: write

jobs:
  refresh:
    # The role needs ec2:DescribeRegions and ec2:DescribeInstanceTypes.
    if: vars.CATALOG_ROLE_ARN != ''
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.CATALOG_ROLE_ARN }}
          aws-region: us-east-1
      - run: make --silent catalog | tee "$RUNNER_TEMP/changes.txt"
        shell: bash
      - uses: peter-evans/create-pull-request@v7
        with:
          branch: refresh-catalog
          commit-message: Refresh the instance catalog
          title: Refresh the instance catalog
          body-path: ${{ runner.temp }}/changes.txt
