package aws

import (
	"context"
	"slices"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// memo remembers the answers to one kind of question. The zero value stands for "EC2 has none".
type memo[V any] struct {
	// mutex is held while EC2 is asked, so that a second caller waits for the answer and does not ask too.
	mutex   sync.Mutex
	answers map[string]V
	// failure answers every later question, or each resource of a plan would sit through the retries again.
	failure error
}

// lookup asks EC2 about some keys.
type lookup[V any] func(keys []string) (map[string]V, error)

// get returns an answer for each key, and calls ask with those, sorted, that it has not met before.
func (m *memo[V]) get(ctx context.Context, keys []string, ask lookup[V]) (map[string]V, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	open := slices.DeleteFunc(list.Distinct(keys), func(key string) bool {
		_, answered := m.answers[key]
		return answered
	})
	if len(open) > 0 {
		if err := m.learn(ctx, open, ask); err != nil {
			return nil, err
		}
	}
	answers := make(map[string]V, len(keys))
	for _, key := range keys {
		answers[key] = m.answers[key]
	}
	return answers, nil
}

func (m *memo[V]) learn(ctx context.Context, keys []string, ask lookup[V]) error {
	if m.failure != nil {
		return m.failure
	}
	found, err := ask(keys)
	if err != nil {
		if ctx.Err() == nil { // a caller that gave up says nothing about EC2
			m.failure = err
		}
		return err
	}
	if m.answers == nil {
		m.answers = map[string]V{}
	}
	for _, key := range keys {
		m.answers[key] = found[key]
	}
	return nil
}
