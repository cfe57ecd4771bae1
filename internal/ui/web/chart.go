package web

import (
	"math"
	"time"

	"seconder/internal/desk/stats"
)

// Charts are rectangles in a box of 100 by 100, which is stretched to fit. All text is outside it.

// slice is one kind's part of a bar or a column. It starts at From.
type slice struct {
	Tone, Label string
	Count       int
	From, Size  float64
}

type bar struct {
	Label  string
	Count  int
	Slices []slice
}

type column struct {
	Start    time.Time
	X, Width float64
	Slices   []slice
}

// columns is a series. Top is the count at the chart's upper edge.
type columns struct {
	Top         int
	First, Last time.Time
	Columns     []column
}

// fewestPlaces keeps a short series from being drawn as slabs.
const fewestPlaces = 7

func rounded(x float64) float64 { return math.Round(x*100) / 100 }

// stack lays the slices end to end, on a scale on which whole fills the box, and drops the empty ones.
func stack(slices []slice, whole int) []slice {
	var laid []slice
	sum := 0
	for _, s := range slices {
		if s.Count > 0 {
			s.From = rounded(100 * float64(sum) / float64(whole))
			s.Size = rounded(100 * float64(s.Count) / float64(whole))
			laid = append(laid, s)
			sum += s.Count
		}
	}
	return laid
}

func columnsOf(series []stats.Period, slicesOf func(stats.Period) []slice) columns {
	var c columns
	for _, p := range series {
		sum := 0
		for _, s := range slicesOf(p) {
			sum += s.Count
		}
		c.Top = max(c.Top, sum)
	}
	places := max(len(series), fewestPlaces)
	width := 100 / float64(places)
	for i, p := range series {
		place := float64(places - len(series) + i)
		c.Columns = append(c.Columns, column{
			Start:  p.Start,
			X:      rounded((place + 0.1) * width),
			Width:  rounded(0.8 * width),
			Slices: stack(slicesOf(p), c.Top),
		})
		c.Last = p.Start
	}
	if len(series) > 0 {
		c.First = series[0].Start.AddDate(0, 0, len(series)-places) // Only a series of days can be that short.
	}
	return c
}
