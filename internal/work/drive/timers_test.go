package drive_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/forge"
	"seconder/internal/work/drive"
)

func TestSilenceCallsAPersonAfterTheStallWindow(t *testing.T) {
	story(t, "stall: 20m", func(r *rig) {
		r.open()
		r.answer("", "")
		r.poll("held", gate.ReviewFailed)
		r.expect(len(r.owed) == 0, "a failed review was asked for again at once")
		time.Sleep(19 * time.Minute)
		r.poll("held", gate.NoReview)
		r.expect(len(r.owed) == 1 && len(r.paged) == 0, "owed %q, paged %d", r.owed, len(r.paged))
		time.Sleep(time.Minute)
		r.poll("held", gate.NoReview, gate.ReviewerSilent)
		r.expect(len(r.paged) == 1, "paged %d", len(r.paged))
		r.answer(record.Approve, record.Low)
		r.poll("merged")
	})
}

func TestADriveExpiresAndItsReminderIsDueLater(t *testing.T) {
	story(t, "checks: [test]", func(r *rig) {
		began := time.Now()
		n := r.open()
		r.answer(record.Approve, record.Low)
		time.Sleep(36*time.Hour - time.Minute)
		r.poll("held", gate.ChecksPending)
		time.Sleep(time.Minute)
		r.SetCheck(r.Head(n), "test", forge.Passed)
		o := r.poll("held", gate.DriveExpired)
		r.expect(o.Reasons[0].PageAt.Equal(began.Add(42*time.Hour)), "the reminder is due at %s", o.Reasons[0].PageAt)
		r.Comment("owner", n, "/seconder clear "+r.Head(n))
		r.poll("merged")
	})
}

func TestAWatchRestsUntilItIsWokenAndWhileItIsLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 32*time.Minute)
		defer cancel()
		began, at := time.Now(), []time.Duration{}
		wake, stir := drive.Waker()
		time.AfterFunc(70*time.Second, stir)
		time.AfterFunc(5*time.Minute, stir)
		drive.Watch(ctx, time.Minute, wake, func(context.Context) ([]drive.Outcome, error) {
			if at = append(at, time.Since(began)); len(at) == 3 {
				return nil, &forge.Limited{Until: began.Add(31*time.Minute + 30*time.Second)}
			}
			return nil, nil
		}, func([]drive.Outcome, error) {})
		if got := fmt.Sprint(at); got != "[0s 1m0s 1m10s 31m30s]" {
			t.Errorf("it polled at %s", got)
		}
	})
}
