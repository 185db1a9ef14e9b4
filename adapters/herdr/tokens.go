package herdr

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// herdr records a worktree only for a workspace that is nested under its repository's. For any other, iw stores
// the tie in metadata tokens, which last until the server restarts. The owner token is VERSION/Tag/RepoTag. The
// folder is in base64, split over numbered tokens.
const (
	ownerToken   = "iw-owner"
	ownerVersion = "1"
	dirToken     = "iw-dir"

	longestToken  = 80
	tokensPerCall = 16
	mostDirPieces = 12
)

func ownerTokens(ref port.Ref) map[string]string {
	tokens := map[string]string{ownerToken: ownerVersion + "/" + ref.Tag() + "/" + ref.RepoTag()}
	dir := base64.RawURLEncoding.AppendEncode(nil, []byte(ref.Dir))
	if pieces := slices.Collect(slices.Chunk(dir, longestToken)); len(pieces) <= mostDirPieces {
		for i, piece := range pieces {
			tokens[dirToken+strconv.Itoa(i)] = string(piece)
		}
	}
	return tokens
}

func readOwner(w *port.Workspace, tokens gjson.Result) {
	owner := strings.Split(tokens.Get(ownerToken).String(), "/")
	if len(owner) != 3 || owner[0] != ownerVersion {
		return
	}
	var encoded strings.Builder
	for i := range mostDirPieces {
		encoded.WriteString(tokens.Get(dirToken + strconv.Itoa(i)).String())
	}
	dir, _ := base64.RawURLEncoding.DecodeString(encoded.String())
	w.Bound = owner[1]
	w.Repo = owner[2]
	w.Gone = len(dir) > 0 && !paths.IsDir(string(dir))
}

// setTokens clears the tokens whose value is empty.
func (c *client) setTokens(ctx context.Context, workspace string, tokens map[string]string) error {
	for names := range slices.Chunk(slices.Sorted(maps.Keys(tokens)), tokensPerCall) {
		patch := object{}
		for _, name := range names {
			patch[name] = nil
			if tokens[name] != "" {
				patch[name] = tokens[name]
			}
		}
		if _, err := c.request(ctx, "workspace.report_metadata", object{"workspace_id": workspace, "source": source, "tokens": patch}); err != nil {
			return err
		}
	}
	return nil
}
