# Outside the matrix, like verify: only a blocking gate sends work back to the builder.

gate "hardening" {
  description = "The change adds no secret, dangerous call or vulnerable dependency."
  mode        = { trivial = "skip", minor = "blocking", standard = "blocking", major = "blocking" }

  check "scanners" {
    use             = "harden"
    specs           = "${var.docs_dir}/todo"
    allow_unchecked = !contains(var.scanner_tiers, tier.name)
  }
}
