package db

// Die does to a lease what the death of its process would.
func (l *Lease) Die() { _ = l.presence.Close() }

// MoveElsewhere makes a lease look like one held on another machine.
func (l *Lease) MoveElsewhere() { l.leave() }
