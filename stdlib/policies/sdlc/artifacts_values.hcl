# Artifacts that live in the run's journal and leave no file in the repository.

artifact "analysis" {
  description = <<-EOT
    What a builder needs to know before touching the code.
    summary: how the code behaves now and what must differ; for a bug, its cause, and whether that is confirmed or suspected.
    files: the files to change or read, each as "path: why".
    conventions: local habits to follow and helpers to reuse, each with a path.
    acceptance_criteria: observable outcomes that together mean the task is done.
    risks: what could break, and any assumption made where the task is unclear.
  EOT
  type = object({
    summary             = string
    files               = list(string)
    conventions         = list(string)
    acceptance_criteria = list(string)
    risks               = list(string)
  })
}

artifact "plan" {
  description = <<-EOT
    How the change will be made.
    approach: the design in a few sentences, and why it beats the obvious alternative.
    steps: the edits in order, each naming its files and functions.
    tests: for each acceptance criterion, the test that will show it, or why none can.
    risks: what could go wrong, and how the plan guards against it.
  EOT
  type = object({
    approach = string
    steps    = list(string)
    tests    = list(string)
    risks    = list(string)
  })
}

artifact "security_review" {
  description = <<-EOT
    The security review of the change, as the code stood when it was made.
    summary: what was examined, and what was not.
    findings: empty if there are none. severity is critical, high, medium or low. path and line say where to fix it (line 0 for a whole file). message gives the way in, the harm and the remedy.
  EOT
  type = object({
    summary  = string
    findings = list(object({ severity = string, path = string, line = number, message = string }))
  })
}

artifact "code_review" {
  description = <<-EOT
    The review of the change for correctness and upkeep, as the code stood when it was made.
    summary: what was examined, and the overall state.
    findings: empty if there are none. severity is critical, high, medium or low. path and line say where to fix it (line 0 for a whole file). message gives the failing case and the remedy.
  EOT
  type = object({
    summary  = string
    findings = list(object({ severity = string, path = string, line = number, message = string }))
  })
}

artifact "open_specs" {
  description = "The specs that this run builds, in order, each with the open requirements that it meets."
  type        = list(object({ key = string, spec = string, title = string, requirements = list(string), after = list(string) }))
}
