package lang

var surveyBlock = &BlockSchema{
	Type: "survey",
	Doc:  "Adjusts `conductor check` and `conductor harden` for this repository, on the command line and in gates.",
	Attrs: []AttrSchema{
		{Name: "exclude", Type: Globs, Doc: "Paths about which nothing is reported."},
		{Name: "offline", Type: Bool, Doc: "Leaves links to other hosts unchecked."},
	},
	Blocks: []*BlockSchema{{
		Type: "domain", Named: true,
		Doc: "Adjusts one domain, such as `build` or `links`.",
		Attrs: []AttrSchema{
			{Name: "run", Type: Command, Doc: "Takes the place of the built-in check, and passes by exiting 0. Each `path:line: message` that it prints is a finding."},
			{Name: "waive", Type: String, Doc: "Why the domain is not to be checked. Reports show the reason."},
			{Name: "exclude", Type: Globs, Doc: "Paths about which this domain reports nothing."},
		},
	}},
}
