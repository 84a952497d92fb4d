package buffer

import (
	"testing"

	"pgregory.net/rapid"
)

func TestClassesCoverTheRequestAndWasteAtMostAQuarter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 1<<maxShift).Draw(t, "n")
		class, size := classOf(n)
		if class >= classes || size < n || size > max(n+n/4, 1<<minShift) {
			t.Fatalf("classOf(%d) = %d, %d", n, class, size)
		}
		if again, _ := classOf(size); again != class {
			t.Fatalf("a buffer from class %d returns to class %d", class, again)
		}
		if next, _ := classOf(size + 1); next != class+1 {
			t.Fatalf("class %d is followed by %d", class, next)
		}
	})
}

func TestForeignBuffersAreNotHandedOut(t *testing.T) {
	var pool Pool
	pool.Put(nil)
	pool.Put(make([]byte, 1100))
	if b := pool.Get(1200); len(b) != 1200 || cap(b) != Capacity(1200) {
		t.Errorf("got length %d, capacity %d", len(b), cap(b))
	}
}

func TestABorrowedBufferIsAtMostTwiceItsClass(t *testing.T) {
	var pool Pool
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 2*mostBorrowing).Draw(t, "n")
		most := Capacity(n)
		if n <= mostBorrowing {
			most *= 2
		}
		b := pool.Get(n)
		if len(b) != n || cap(b) > most {
			t.Fatalf("got length %d, capacity %d", len(b), cap(b))
		}
		pool.Put(b)
	})
}

func TestHugeBuffersAreNotKept(t *testing.T) {
	var pool Pool
	first := pool.Get(1<<maxShift + 1)
	pool.Put(first)
	if second := pool.Get(len(first)); &second[0] == &first[0] {
		t.Error("a huge buffer came back")
	}
}
