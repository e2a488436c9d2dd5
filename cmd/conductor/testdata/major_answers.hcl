answer "step.project_setup" { files = { "go.mod" = "module example.com/service\n\ngo 1.24\n" } }

answer "step.research" {
  files = { "docs/sdlc/BRD.md" = <<-EOT
    ### REQ-001: The service greets a visitor
    Acceptance criteria:
    - Greeting Ada gives "Hello, Ada"
  EOT
  }
}

answer "step.architect" {
  files = {
    "docs/sdlc/design/architecture.md"    = "Parts"
    "docs/sdlc/specs/REQ-001-greeting.md" = "# Greeting\nRequirements: REQ-001\n"
  }
}

answer "step.test_design" {
  files = {
    "docs/sdlc/design/test-plan.md" = "Cases"
    "docs/sdlc/BRD-tracker.json"    = "{\"requirements\": [{\"id\": \"REQ-001\", \"tests\": [\"TestGreet\"]}]}"
    "greet_test.go"                 = <<-EOT
      package service

      import "testing"

      func TestGreet(t *testing.T) {
        if got := Greet("Ada"); got != "Hello, Ada" {
          t.Error(got)
        }
      }
    EOT
  }
}

answer "step.build" {
  summary = "Greet a visitor"
  files   = { "greet.go" = "package service\n\nfunc Greet(name string) string { return \"Hello, \" + name }\n" }
}

answer "step.security_requirements" { files = { "docs/sdlc/design/threat-model.md" = "Threats" } }
answer "step.api_design" { files = { "docs/sdlc/design/api.md" = "Routes" } }
answer "step.security_review" { outputs = { security_review = { summary = "Read", findings = [] } } }
answer "step.code_review" { outputs = { code_review = { summary = "Read", findings = [] } } }
answer "step.test_audit" { files = { "docs/sdlc/reports/qa.md" = "Covered" } }
answer "step.compliance" { files = { "docs/sdlc/reports/compliance/sbom.cdx.json" = "{}", "docs/sdlc/reports/compliance/licenses.md" = "None" } }
answer "step.pentest" { files = { "docs/sdlc/reports/pentest.md" = "Probed" } }
answer "step.doc_gen" { files = { "README.md" = "How to use it" } }
answer "step.devops" { files = { ".github/workflows/ci.yml" = "on: push", "docs/sdlc/guides/deployment.md" = "Deploy" } }
answer "agent.critic" { verdict = "pass" }
answer "agent.completeness_validator" { verdict = "pass" }
answer "*" { not_applicable = "Nothing to do here" }
answer "agent.qa_review" { verdict = "pass" }
