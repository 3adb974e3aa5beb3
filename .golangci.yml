version: "2"

run:
  build-tags: [e2e]
  timeout: 30m

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ebsk8s]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocognit, misspell, nilerr, nolintlint, predeclared, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [modelled, labelled]
    staticcheck:
      # Errors that reach users as they are may be whole sentences.
      checks: [all, -ST1005, -QF1008]
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings
          disabled: true
    depguard:
      rules:
        # Each of the first three rules covers all that its packages may import, so it holds for indirect imports too.
        the-model-is-the-bottom:
          files: ["**/internal/{value,phrase,facts,model}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/ebsk8s/terraform-provider-ebsk8s/internal/value
            - github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase
            - github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts
            - github.com/ebsk8s/terraform-provider-ebsk8s/internal/model
          deny:
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/, desc: imports point down }
        no-reader-imports-a-judge:
          files: ["**/internal/**", "!**/internal/{check,explain,slots,report,run,provider,dev,harness}/**", "!$test"]
          deny:
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/check, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/slots, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/report, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/run, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/dev, desc: data goes one way }
        judges-see-only-the-model:
          files: ["**/internal/{check,explain,slots,topology,schedule,assemble}/**", "!$test"]
          deny:
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate, desc: the rules see only finished values }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/read, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/report, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/run, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider, desc: data goes one way }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/dev, desc: data goes one way }
        framework-only-in-provider:
          files: [$all, "!**/internal/provider/**", "!**/main.go"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider speaks Terraform's protocol
        command-stays-light:
          files: ["**/cmd/**", "**/internal/{report,run}/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin, desc: the command links no part of the framework }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider, desc: the command links no part of the framework }
        sdk-only-in-aws:
          files: [$all, "!**/internal/read/aws/**", "!**/test/**"]
          deny:
            - { pkg: github.com/aws/, desc: only internal/read/aws calls AWS }
        client-go-only-in-live:
          files: [$all, "!**/internal/read/live/**"]
          deny:
            - { pkg: k8s.io/client-go, desc: only internal/read/live calls an API server }
        helm-and-kustomize-stay-with-their-readers:
          files: [$all, "!**/internal/read/{render,helm,gitops,fetch}/**", "!**/test/**"]
          deny:
            - { pkg: helm.sh/, desc: the provider links no part of Helm }
            - { pkg: sigs.k8s.io/kustomize, desc: the provider links no part of kustomize }
        core-is-offline:
          files:
            - "**/internal/{value,phrase,facts,model,schedule,topology,assemble,generate,check,explain,slots}/**"
            - "**/internal/read/{object,kube,eksctl,kops,helmvalues,helm,terraform,eksmodule,userdata}/**"
            - "**/internal/run/{accept,comments,planning}/**"
            - "!$test"
          deny:
            - { pkg: context, desc: the core waits for nothing }
            - { pkg: net, desc: the core has no network }
            - { pkg: os, desc: the core has no files or environment }
            - { pkg: log, desc: the core has no logger }
            - { pkg: math/rand, desc: the core is deterministic }
            - { pkg: github.com/hashicorp/terraform-plugin, desc: the core knows nothing of Terraform's protocol }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws, desc: the core has no network }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live, desc: the core has no network }
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/fetch, desc: the core has no network }
        core-has-no-clock:
          # A snapshot brings the time at which it was taken.
          files:
            - "**/internal/{value,phrase,facts,model,schedule,topology,assemble,generate,check}/**"
            - "**/internal/read/{object,kube,eksctl,kops,helmvalues,helm,terraform,eksmodule,userdata}/**"
            - "**/internal/run/{accept,comments,planning}/**"
            - "!**/internal/model/snapshot/**"
            - "!$test"
          deny:
            - { pkg: time, desc: the core has no clock }
        harness-only-in-tests:
          files: [$all, "!$test", "!**/test/**", "!**/internal/harness/**"]
          deny:
            - { pkg: github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness, desc: the harness is for tests }
