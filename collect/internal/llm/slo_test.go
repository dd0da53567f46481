package llm

import "testing"

func TestParseSLO_ReadsAPercentageAsItsFraction(t *testing.T) {
	for text, want := range map[string]float64{"share=99.9%": 0.999, "share=0.999": 0.999, "share=95%": 0.95, "share=100%": 1} {
		if s, err := parseSLO(text); err != nil || s.share != want {
			t.Errorf("parseSLO(%q) has the share %v and the error %v; want %v", text, s.share, err, want)
		}
	}
}
