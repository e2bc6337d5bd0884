// Package evidence holds the facts of a review: how far each candidate meets each gate,
// who says so and when that was checked. It reads, writes, compares and audits them.
// What the facts are worth is an opinion, which package weights holds.
package evidence

import (
	"math/big"
	"slices"
	"time"

	"fitproof.example/fitproof/internal/text"
)

// formatVersion is the newest version of the file format.
const formatVersion = 1

// File is an evidence file. Its ids are trimmed and in lower case.
// Cells may share a level, so replace a number and never change one in place.
type File struct {
	Path   string // what messages call it
	SHA256 string // of its text as UTF-8 with \n line ends, so the same on every checkout

	Reviewed   time.Time
	MaxLevel   *big.Rat
	Credit     string // where the levels come from
	Gates      []Gate
	Candidates []Candidate
}

// Gate is something that a candidate must be able to show.
type Gate struct {
	ID              string `json:"id" jsonschema:"minLength=1" jsonschema_description:"What weights and cells call the gate. Letter case does not matter."`
	Name            string `json:"name,omitempty" jsonschema_description:"What people call it. The default is the id."`
	Requires        string `json:"requires,omitempty" jsonschema_description:"What must be shown."`
	FalseSubstitute string `json:"false_substitute,omitempty" jsonschema_description:"What gets mistaken for it."`
	Adapter         string `json:"adapter,omitempty" jsonschema_description:"What must be written for a candidate below max_level."`
}

// Candidate is one of the things to choose between.
type Candidate struct {
	ID           string
	Name         string
	Focus        string
	TryFirstWhen string
	Fits         []string // ids of the workloads whose bonus it gets
	Cells        []Cell   // one for each gate, in the order of File.Gates
}

// Cell is one fact: a candidate's level at a gate.
type Cell struct {
	Level   *big.Rat // never nil; 0 if the cell is missing
	Missing bool
	Source  string
	Checked time.Time // the file's review date, unless the cell has its own
	Note    string
	Terms   []string // words in the source that the level relies on
}

// GateIDs lists the gates' ids in order.
func (f *File) GateIDs() []string {
	ids := make([]string, len(f.Gates))
	for i, g := range f.Gates {
		ids[i] = g.ID
	}
	return ids
}

// GateIndex is a gate's place in Gates and in every candidate's Cells, or -1.
func (f *File) GateIndex(id string) int {
	id = text.ID(id)
	return slices.IndexFunc(f.Gates, func(g Gate) bool { return g.ID == id })
}
