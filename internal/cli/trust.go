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
			gate, err := hosting.Consent(ctx, p, a.ui)
			if err != nil {
				return err
			}
			return a.emit(gate.Trust(ctx, opts))
		}),
	}
	cmd.Flags().BoolVarP(&opts.Yes, "yes", "y", false, "allow without a question")
	cmd.Flags().BoolVar(&opts.Revoke, "revoke", false, "withdraw consent")
	return cmd
}
