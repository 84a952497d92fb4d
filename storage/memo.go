package storage

import (
	"cmp"
	"sync"
)

const defaultMemoLimit = 1 << 14

// memo is a concurrent map that forgets everything when it is full. The zero value is ready.
type memo[V any] struct {
	limit int

	mu     sync.Mutex
	values map[string]V
}

func (m *memo[V]) get(key string) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

// take is get for a value that only one caller may have.
func (m *memo[V]) take(key string) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	delete(m.values, key)
	return value, ok
}

func (m *memo[V]) set(key string, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil || len(m.values) >= cmp.Or(m.limit, defaultMemoLimit) {
		m.values = map[string]V{}
	}
	m.values[key] = value
}
