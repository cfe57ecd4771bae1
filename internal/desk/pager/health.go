package pager

import (
	"context"
	"maps"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/notify"
)

// Health is how the last attempt on a person's channel ended.
type Health struct {
	Person  string
	Channel notify.Channel
	// Last has no state before the first attempt, and is Dropped if a failed page is needed no more.
	Last record.Delivery
}

// Health returns the health of each channel, and what has kept the last sweep from deciding on a thread.
func (p Pager) Health(ctx context.Context) (lanes []Health, faults []string, err error) {
	for _, person := range p.People {
		for _, channel := range notify.Channels(person) {
			last, err := p.lastOn(ctx, person.Name, channel.Name)
			if err != nil {
				return nil, nil, err
			}
			lanes = append(lanes, Health{Person: person.Name, Channel: channel, Last: last})
		}
	}
	last, _, err := p.last(ctx)
	if err != nil {
		return lanes, nil, err
	}
	return lanes, slices.Compact(slices.Sorted(maps.Values(last.Errors))), nil
}

// lastOn returns where the delivery stands that was last attempted on a person's channel.
func (p Pager) lastOn(ctx context.Context, person, channel string) (record.Delivery, error) {
	attempts, _, err := p.read(ctx, 1, laneKey(person, channel))
	if err != nil {
		return record.Delivery{}, err
	}
	last := record.Last[*record.Delivery](attempts)
	if last == nil {
		return record.Delivery{}, nil
	}
	pages, _, err := p.read(ctx, 1, ledger.IDKey(last.Page))
	if err != nil {
		return record.Delivery{}, err
	}
	page := record.Last[*record.Page](pages)
	if page == nil {
		return *last, nil
	}
	records, _, err := p.read(ctx, every, keys.Pages(page.Thread))
	if err != nil {
		return record.Delivery{}, err
	}
	return page.On(channel, records), nil
}
