agent "ciso" {
  description = "Reviews a change for security faults."
  model       = "opus"
  prompt      = file("prompts/ciso_review.md")
  accepts     = [artifact.code, artifact.tests]
  requires    = [artifact.code]
  produces    = [artifact.security_review]

  constraints = [
    "Every threat and finding names the way in and the harm",
    "Never copy a secret's value into what you write",
  ]
  intent_constraints = [
    "Treat a breach of a hard limit as critical, and name the limit",
    "Weigh each control against the trade-offs, and name the one that decided",
    "Do not accept a risk on a person's behalf: mark it as open",
  ]

  mode "requirements" {
    description = "Models the threats to what the BRD describes, and adds the requirements that answer them."
    prompt      = file("prompts/ciso_requirements.md")
    accepts     = [artifact.brd]
    requires    = [artifact.brd]
    produces    = [artifact.threat_model, artifact.brd]
    writes      = ["${var.docs_dir}/design/threat-model.md", "${var.docs_dir}/BRD.md"]
  }
}

agent "pentest_coordinator" {
  description  = "Starts the run's own application and probes it on loopback."
  model        = "sonnet"
  prompt       = file("prompts/pentest_coordinator.md")
  applies_when = "The change adds or alters something that takes untrusted input or guards access: an endpoint, a page, a parser, file handling, or a permission check."
  accepts      = [artifact.code, artifact.tests, artifact.security_review, artifact.api_contract]
  requires     = [artifact.code, artifact.threat_model]
  produces     = [artifact.pentest_report]
  writes       = ["${var.docs_dir}/reports/pentest.md"]

  constraints = [
    "Probe only a copy of the application that you started from this working tree, on loopback, with throwaway data",
    "Send nothing to any other host, or to a local service that you did not start",
    "Use no real credentials",
    "Stop every process that you started, by its id, and no others",
  ]
  intent_constraints = ["Try to break each hard limit that can be observed from outside, and report a success as critical"]
}

agent "compliance" {
  description  = "Lists what the project ships, and checks its licences and known vulnerabilities."
  model        = "sonnet"
  prompt       = file("prompts/compliance.md")
  applies_when = "The run adds, removes or upgrades a dependency, copies in third-party code, or has a requirement about licences, regulation or an SBOM."
  accepts      = [artifact.code, artifact.tests]
  requires     = [artifact.code, artifact.brd]
  produces     = [artifact.sbom, artifact.license_report]
  writes       = ["${var.docs_dir}/reports/compliance/**"]

  constraints = [
    "Read each licence from the package or its metadata; if it is not there, write \"unknown\"",
    "Upload the project's source nowhere",
    "A dependency that offers a choice of licences is forbidden if any one of them is, unless the intent says otherwise",
  ]
  intent_constraints = ["Report a licence that a hard limit forbids as critical, and name the limit"]
}
