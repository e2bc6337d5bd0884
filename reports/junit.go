package reports

import (
	"encoding/xml"
	"fmt"

	"fitproof.example/fitproof/internal/text"
)

// junitCase is one test. "Could not tell" is an error, never a skip, so that no CI reads it as green.
type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// newJUnitCase takes a verdict of pass, fail or skipped; any other is an error.
func newJUnitCase(class, name string, seconds float64, verdict, message, detail string) junitCase {
	c := junitCase{Class: text.Printable(class), Name: text.Printable(name), Seconds: fmt.Sprintf("%.3f", seconds)}
	problem := &junitProblem{text.Printable(message), text.PrintableLines(detail)}
	switch verdict {
	case "pass":
	case "fail":
		c.Failure = problem
	case "skipped":
		c.Skipped = problem
	default:
		c.Error = problem
	}
	return c
}

func (o Output) junit(name string, cases []junitCase) error {
	type suite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	s := suite{Name: name, Tests: len(cases), Cases: cases}
	for _, c := range cases {
		switch {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != nil:
			s.Skipped++
		}
	}
	body, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite    `xml:"testsuite"`
	}{Suite: s}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(o.Writer, "%s%s\n", xml.Header, body)
	return err
}
