VERSION ?= 0.1.0
PACKAGES ?= ./...
export CGO_ENABLED := 0
export CHECKPOINT_DISABLE := 1
# Tests, lint and binaries then share one compilation of every dependency.
export GOFLAGS += -trimpath

MIRROR := $(CURDIR)/.build/mirror
PLUGINS ?= $(HOME)/.terraform.d/plugins
LDFLAGS := -s -w -X main.version=$(VERSION)
BINARY := terraform-provider-ebsk8s_v$(VERSION)$(shell go env GOEXE)
PLATFORM_DIR := ebsk8s/ebsk8s/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)

# Begins a recipe that needs Terraform or OpenTofu, fetching one if need be.
WITH_CLI := cli=$$(scripts/cli) && export TF_ACC_TERRAFORM_PATH="$$cli" &&
# Begins a command that needs a control plane and kubectl.
WITH_KUBERNETES := prefix=$$(scripts/conda e2e) && kubectl=$$(scripts/conda kubectl) && PATH="$$prefix/bin:$$kubectl/bin:$$PATH"

.PHONY: demo test e2e bench lint docs catalog snapshot install mirror

demo: mirror ## Plan a three-zone example, check Terraform source and draw a map, with no AWS account
	@rm -rf examples/demo/.terraform examples/demo/.terraform.lock.hcl
	@$(WITH_CLI) "$$cli" -chdir=examples/demo init -plugin-dir="$(MIRROR)" >/dev/null && \
		"$$cli" -chdir=examples/demo plan -no-color -out=tfplan >.build/demo.txt || { cat .build/demo.txt; exit 1; }
	@echo "Planned examples/demo. The whole plan is in .build/demo.txt." && echo
	@sed -n '/^Plan:/,/^    EOT/p' .build/demo.txt
	@go build -o .build/ebsk8s ./cmd/ebsk8s
	@printf '\n$$ ebsk8s check testdata/cases/eks-module-faults\n\n'
	@.build/ebsk8s check testdata/cases/eks-module-faults; test $$? = 1 # that source has an error on purpose
	@printf '\n$$ ebsk8s map examples/map\n\n'
	@.build/ebsk8s map examples/map

test: mirror ## Run the unit tests, and the acceptance tests on a real CLI
	$(WITH_CLI) go test -count=1 -timeout 30m $(TESTFLAGS) $(PACKAGES)

e2e: mirror ## Run the tests against a Kubernetes control plane, moto, and the AWS and Helm providers
	@# Go downloads a module that needs a newer Go, and then fails. test/catalog reads the archives, and fails without them.
	go mod download $$(cat test/catalog/modules.txt) 2>.build/modules.log || true
	$(WITH_CLI) render=$$(scripts/conda render) && recipes=$$(scripts/conda recipes) && svg=$$(scripts/conda svg) && \
		helmfile=$$(scripts/conda helmfile) && aws=$$(scripts/conda aws) && prometheus=$$(scripts/conda prometheus) && \
		PATH="$$render/bin:$$recipes/bin:$$svg/bin:$$helmfile/bin:$$aws/bin:$$prometheus/bin:$$PATH" && $(WITH_KUBERNETES) \
		EBSK8S_PLUGINS="$$prefix/plugins:$$(scripts/conda kubernetes-provider)/plugins" \
		go test -count=1 -timeout 60m -tags e2e -p 1 $(TESTFLAGS) ./test/... ./internal/read/aws/...

bench: mirror ## Measure the figures in docs/guides/performance.md
	$(WITH_CLI) recipes=$$(scripts/conda recipes) && PATH="$$recipes/bin:$$PATH" && $(WITH_KUBERNETES) go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 30m ./test/bench ./internal/read/terraform

# Under -trimpath a shared cache would give findings at the paths of another checkout.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.build/lint-cache
lint: ## Run go vet and golangci-lint
	prefix=$$(scripts/conda lint) && go vet -tags e2e ./... && "$$prefix/bin/golangci-lint" run && "$$prefix/bin/actionlint"

docs: mirror ## Generate docs/ from templates/, the schemas, examples/ and the rules
	$(WITH_CLI) scripts/docs "$$cli" "$(MIRROR)"

catalog: ## Refresh the embedded catalog from EC2, which needs AWS credentials
	go run ./internal/dev/refreshcatalog internal/facts/catalog/instance-types.csv

snapshot: ## Build the release archives into dist/, unsigned
	prefix=$$(scripts/conda release) && "$$prefix/bin/goreleaser" release --snapshot --clean --skip=sign

install: mirror ## Put the provider where Terraform and OpenTofu find it, and the command in Go's bin folder
	mkdir -p "$(PLUGINS)" && cp -R "$(MIRROR)/." "$(PLUGINS)"
	go install -ldflags '$(LDFLAGS)' ./cmd/ebsk8s

# Each CLI looks for a short source address under its own registry's name.
mirror:
	@go build -ldflags '$(LDFLAGS)' -o "$(MIRROR)/registry.terraform.io/$(PLATFORM_DIR)/$(BINARY)" .
	@mkdir -p "$(MIRROR)/registry.opentofu.org/$(PLATFORM_DIR)"
	@cmp -s "$(MIRROR)/registry.terraform.io/$(PLATFORM_DIR)/$(BINARY)" "$(MIRROR)/registry.opentofu.org/$(PLATFORM_DIR)/$(BINARY)" || \
		ln -f "$(MIRROR)/registry.terraform.io/$(PLATFORM_DIR)/$(BINARY)" "$(MIRROR)/registry.opentofu.org/$(PLATFORM_DIR)/$(BINARY)"
