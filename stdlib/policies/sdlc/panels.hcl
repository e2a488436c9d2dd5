variable "other_vendors" {
  description = "The kinds of executor in the panels' second and third seats. A seat that this leaves empty goes to another model of the default executor."
  type        = list(string)
  default     = executor.default.kind != "claude" ? [] : installed("codex") ? ["gemini", "codex"] : ["gemini"]
}

executor "second_opinion" {
  kind        = concat(var.other_vendors, ["gemini"])[0]
  description = <<-EOT
    It has the second seat in the panels. To seat other models of your default executor instead, add:

      override "variable" "other_vendors" { default = [] }

    To seat another vendor, name its kind there, as in ["codex"].
  EOT
}

executor "third_opinion" {
  kind        = concat(var.other_vendors, ["codex", "codex"])[1]
  description = "It has the third seat in the thorough panel. To go without it, override the variable other_vendors with a list of one kind."
}

panel "quick" {
  description = "One pass, and no vote."

  member "first" {}
}

panel "standard" {
  description = "Two models, which must agree."

  member "first" {}

  member "second" {
    executor = length(var.other_vendors) > 0 ? executor.second_opinion : executor.default
    model    = length(var.other_vendors) > 0 ? "opus" : "sonnet"
  }
}

# Each looks at everything, since a finding needs two votes, and starts from another side.
panel "thorough" {
  description = "Three models, each set against the work. Two make a majority."

  member "first" {
    prompt = "Assume that the work is wrong, and look for the proof. Start as an attacker who controls every input, then cover all the rest."
  }

  member "second" {
    executor = length(var.other_vendors) > 0 ? executor.second_opinion : executor.default
    model    = length(var.other_vendors) > 0 ? "opus" : "sonnet"
    prompt   = "Assume that the work is wrong, and look for the proof. Start as an operator whose disk, network and dependencies fail, then cover all the rest."
  }

  member "third" {
    executor = length(var.other_vendors) > 1 ? executor.third_opinion : executor.default
    model    = ["haiku", "sonnet", "opus"][min(2, length(var.other_vendors))]
    prompt   = "Assume that the work is wrong, and look for the proof. Start as the user who asked for it and tries each promise, then cover all the rest."
  }
}
