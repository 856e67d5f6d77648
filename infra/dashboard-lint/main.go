// Checks a dashboard against Grafana's own schema, and prints its queries as rules for promtool to parse.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

func must(err error) {
	// The library reports no errors as an empty list of them.
	if err != nil && err.Error() != "" {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	cog.NewRuntime().RegisterDataqueryVariant(prometheus.VariantConfig())
	text, err := os.ReadFile(os.Args[1])
	must(err)
	// The strict reader finds unknown and missing fields, but does not keep the panels.
	must(new(dashboard.Dashboard).UnmarshalJSONStrict(text))
	var board dashboard.Dashboard
	must(json.Unmarshal(text, &board))
	must(board.Validate())

	fmt.Println("groups:\n- name: dashboard\n  rules:")
	queries := 0
	for _, item := range board.Panels {
		panel := item.Panel
		if panel == nil {
			continue
		}
		if panel.Title == nil || panel.Description == nil || panel.FieldConfig == nil || panel.FieldConfig.Defaults.Unit == nil {
			log.Fatalf("Panel %d needs a title, a description and a unit.", *panel.Id)
		}
		for i, target := range panel.Targets {
			query := target.(*prometheus.Dataquery).Expr
			if !strings.Contains(query, `job=~"$job"`) {
				log.Fatalf("A query of %q ignores the job variable.", *panel.Title)
			}
			quoted, err := json.Marshal(strings.ReplaceAll(query, "$__rate_interval", "5m"))
			must(err)
			fmt.Printf("  - { record: 'panel_%d:query_%d', expr: %s }\n", *panel.Id, i, quoted)
			queries++
		}
	}
	if queries == 0 {
		log.Fatal("The dashboard has no queries.")
	}
}
