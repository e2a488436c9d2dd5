# Artifacts that are files under var.docs_dir, on the run's branch.

artifact "brd" {
  description = <<-EOT
    The business requirements document, shared by all runs. A program reads its requirements, so write each in this form:

    ### REQ-001: A user can reset a forgotten password
    Any detail that the title leaves out.
    - Category: functional, security, performance, data, operations or documentation
    - Priority: critical, high, medium or low
    - Source: the task, the intent or a threat
    Acceptance criteria:
    - One situation, action and result to an item

    Ids are REQ- and a number, whatever the category, and are never changed or reused. Start no other heading or list item with one. A requirement that no longer holds stays, with the line "Status: withdrawn" and the reason.
  EOT
  path        = "${var.docs_dir}/BRD.md"
}

artifact "brd_tracker" {
  description = <<-EOT
    The state of every requirement, as JSON: {"requirements": [ENTRY, ...]}. A requirement is open unless its status is complete or withdrawn. The engine writes this file from the BRD, the specs, the commits and its own test runs. If you may write it, edit only these fields of an entry:
    tests: the tests that show its acceptance criteria, each as the runner names it: "TestReset" or "auth.TestReset/expired" in Go, "tests/test_auth.py::test_reset" in Python, "test/auth.test.js > reset > refuses an old link" in JavaScript, "tests::resets" in Rust. A file or a describe block is not a test.
    is_placeholder: true while any part of it is stubbed or faked.
    notes: departures from the spec, or what blocks it.
  EOT
  path        = "${var.docs_dir}/BRD-tracker.json"
}

artifact "threat_model" {
  description = "Assets, trust boundaries and STRIDE threats. Each threat has an id, a severity, and either the requirement that answers it or the reason why it is left open."
  path        = "${var.docs_dir}/design/threat-model.md"
}

artifact "architecture" {
  description = "The components, how data moves between them, and the decisions taken with their reasons."
  path        = "${var.docs_dir}/design/architecture.md"
}

artifact "specs" {
  description = <<-EOT
    One spec for each open requirement or close group of them, named after the first, such as REQ-004-password-reset.md. A program reads these lines at the top of each, so keep their form:

    # Password reset
    Requirements: REQ-004, REQ-005
    Depends on: REQ-001-accounts.md, or none
  EOT
  path        = "${var.docs_dir}/specs/*.md"
}

artifact "api_contract" {
  description = "Every new or changed operation that other programs call: inputs, outputs, errors, access rules and compatibility."
  path        = "${var.docs_dir}/design/api.md"
}

artifact "data_model" {
  description = "Every new or changed stored structure, with its constraints, indexes, migration and way back."
  path        = "${var.docs_dir}/design/database.md"
}

artifact "test_plan" {
  description = "A table from each acceptance criterion to the tests that show it."
  path        = "${var.docs_dir}/design/test-plan.md"
}

artifact "qa_report" {
  description = "The test commands that were run and their results, the tests added, and each defect with its severity, requirement and reproduction."
  path        = "${var.docs_dir}/reports/qa.md"
}

artifact "load_test" {
  description = "The load test or benchmark: its command, workload and machine, the measured figures beside their targets, and findings with severities. Its scripts are in the same folder."
  path        = "${var.docs_dir}/reports/performance/load-test.md"
}

artifact "sbom" {
  description = "The software bill of materials in CycloneDX JSON, generated from the lock files or the package manager."
  path        = "${var.docs_dir}/reports/compliance/sbom.cdx.json"
}

artifact "license_report" {
  description = "The licence of each added or changed dependency and where it was read, a count by licence for the rest, the result of the vulnerability audit, and findings with severities."
  path        = "${var.docs_dir}/reports/compliance/licenses.md"
}

artifact "pentest_report" {
  description = "How the application was started, each probe with its result, what could not be probed, and each finding with its severity, reproduction, place in the code and remedy."
  path        = "${var.docs_dir}/reports/pentest.md"
}

artifact "api_docs" {
  description = "The API reference or, where the project keeps one elsewhere, a short index that links to it."
  path        = "${var.docs_dir}/guides/api.md"
}

artifact "deployment_guide" {
  description = "The CI and deployment files, the settings and secrets that they need by name, how to release and roll back, and what has not been tried."
  path        = "${var.docs_dir}/guides/deployment.md"
}

artifact "runbook" {
  description = "Where the dashboards and alerts are, what to do when each alert fires, and which signals the code does not yet emit."
  path        = "${var.docs_dir}/guides/runbook.md"
}
