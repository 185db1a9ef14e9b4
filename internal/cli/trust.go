package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
)

func trustCommand(a *app) *cobra.Command {
	var opts consent.TrustOptions
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review and allow the commands in this project's configuration",
		Long:  "Shows what .iw/config.conf wants to run, and which servers would get a token, and asks.\nConsent is for this repository and this exact text.",
		Example: `  iw trust
  iw trust --yes
  iw trust --revoke`,
		Args: cobra.NoArgs,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
			gate, err := hosting.Consent(ctx, p, a.caller())
			if err != nil {
				return err
			}
			report, err := gate.Trust(ctx, opts)
			if err != nil {
				return err
			}
			a.words().Trust(p.Name(), opts, report)
			return a.emit(report, nil)
		}),
	}
	cmd.Flags().BoolVarP(&opts.Yes, "yes", "y", false, "allow without a question")
	cmd.Flags().BoolVar(&opts.Revoke, "revoke", false, "withdraw consent")
	return cmd
}
