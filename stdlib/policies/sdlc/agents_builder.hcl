# Each mode has its own contract, so no tier needs what it never makes.

agent "builder" {
  description = "Plans and writes the change, and fixes what the gates find."
  model       = "opus"
  prompt      = file("prompts/builder.md")
  requires    = [artifact.task]
  produces    = [artifact.code, artifact.tests]
  writes      = concat(["**"], [for path in var.protected_paths : "!${path}"])

  constraints = [
    "No stubs, placeholders or hard-coded results: every integration really connects",
    "Never delete, skip or weaken a test, or loosen the test command, to get a pass",
    "Put no secret in code, settings or fixtures",
    "Change nothing that the task does not need",
    "Do not push, publish, deploy, or touch a shared database or service",
  ]
  intent_constraints = [
    "Settle choices by the trade-offs, and name the one that you used in your summary",
    "Make a change that is reserved for a person only if the task or the BRD asks for it; otherwise do without, or leave that part undone and say why",
    "Never break a hard limit, even if the task asks you to",
  ]

  mode "plan" {
    description = "Plans the change without making it."
    prompt      = file("prompts/builder_plan.md")
    accepts     = [artifact.analysis]
    requires    = [artifact.analysis]
    produces    = [artifact.plan]
    writes      = []
  }

  mode "implement" {
    description = "Carries out a plan."
    prompt      = join("\n", [file("prompts/builder.md"), file("prompts/builder_implement.md")])
    accepts     = [artifact.plan]
  }

  # In these two, the builder cannot rewrite what its work is measured against.
  mode "spec" {
    description = "Builds one spec."
    prompt      = join("\n", [file("prompts/builder.md"), file("prompts/builder_spec.md"), file("prompts/builder_tracker.md")])
    accepts     = [artifact.architecture, artifact.specs, artifact.api_contract, artifact.data_model, artifact.test_plan, artifact.tests, artifact.brd_tracker]
    requires    = [artifact.brd, artifact.brd_tracker, artifact.specs, artifact.threat_model]
    writes = concat(
      ["**", "!${var.docs_dir}/BRD.md"],
      [for folder in ["design", "specs", "reports", "guides"] : "!${var.docs_dir}/${folder}/**"],
      [for path in var.protected_paths : "!${path}"],
    )
  }

  mode "mend" {
    description = "Mends what a gate finds once every spec is built."
    prompt      = join("\n", [file("prompts/builder.md"), file("prompts/builder_mend.md"), file("prompts/builder_tracker.md")])
    accepts     = [artifact.architecture, artifact.specs, artifact.api_contract, artifact.data_model, artifact.test_plan, artifact.tests, artifact.brd_tracker]
    requires    = [artifact.brd, artifact.brd_tracker, artifact.specs, artifact.threat_model]
    writes = concat(
      ["**", "!${var.docs_dir}/BRD.md"],
      [for folder in ["design", "specs", "reports", "guides"] : "!${var.docs_dir}/${folder}/**"],
      [for path in var.protected_paths : "!${path}"],
    )
  }

  mode "plan_and_implement" {
    description = "Makes a small change in one sitting."
    prompt      = join("\n", [file("prompts/builder.md"), file("prompts/builder_plan_and_implement.md")])
    accepts     = [artifact.analysis]
    requires    = [artifact.analysis]
  }
}
