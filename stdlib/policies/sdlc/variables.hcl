variable "docs_dir" {
  description = "The folder for the BRD, tracker, designs, specs and reports: from the repository root, with no trailing slash, and used for nothing else."
  type        = string
  default     = "docs/sdlc"
}

variable "brd_approval_tiers" {
  description = "The tiers, of standard and major, in which a person approves the BRD before design starts. An empty list turns the approval off."
  type        = list(string)
  default     = ["major"]
}

variable "max_fix_cycles" {
  description = "Trips from a blocked gate back to its fixer before a person is needed."
  type        = number
  default     = 3
}

variable "scanner_tiers" {
  description = "The tiers that cannot go on without the hardener's scanners and database. The others record what was not checked."
  type        = list(string)
  default     = ["major"]
}

variable "protected_paths" {
  description = "What no agent may change: the files that govern agents."
  type        = list(string)
  default = [
    "**/conductor.hcl", "**/*.conductor.hcl",
    "**/CLAUDE.md", "**/AGENTS.md", "**/GEMINI.md", ".claude/**",
  ]
}

variable "test_paths" {
  description = "Where the qa agent may write tests, fixtures and test-runner settings."
  type        = list(string)
  default = [
    "**/test/**", "**/tests/**", "**/spec/**", "**/__tests__/**", "**/e2e/**",
    "**/testdata/**", "**/fixtures/**", "**/__mocks__/**", "**/__snapshots__/**",
    "cypress/**", "features/**", "Tests/**", "**/*.Tests/**",
    "**/*_test.*", "**/*_spec.*", "**/*.test.*", "**/*.spec.*", "**/*-test.*", "**/test_*", "**/test.*", "**/tests.*",
    "**/*Test.*", "**/*Tests.*", "**/conftest.py",
    "pytest.ini", "jest.config.*", "vitest.config.*", "playwright.config.*",
  ]
}

variable "placeholder_paths" {
  description = "Where stubs are allowed, besides tests, examples and generated files: templates or exercises, say."
  type        = list(string)
  default     = []
}

variable "user_doc_paths" {
  description = "Where the doc_gen and api_docs agents may write the project's own documentation."
  type        = list(string)
  default = [
    "*.md", "*.rst", "CHANGELOG*", "**/README*", "docs/**", "doc/**", "man/**", "mkdocs.yml",
    "**/openapi.json", "**/openapi.yaml", "**/openapi.yml", "**/swagger.json", "**/swagger.yaml",
  ]
}

variable "delivery_paths" {
  description = "Where the devops agent may write CI, container and deployment files."
  type        = list(string)
  default = [
    ".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".circleci/**", ".buildkite/**",
    "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml",
    "**/Dockerfile*", "**/Containerfile", "**/.dockerignore", "compose*.yaml", "compose*.yml", "docker-compose*",
    "deploy/**", "k8s/**", "helm/**", "charts/**", "infra/**", "terraform/**", ".env.example",
  ]
}

variable "monitoring_paths" {
  description = "Where the observability agent may write dashboards, alerts and scrape settings."
  type        = list(string)
  default     = ["monitoring/**", "observability/**", "grafana/**", "prometheus/**", "deploy/monitoring/**"]
}
