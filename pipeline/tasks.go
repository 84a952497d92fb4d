package pipeline

import "context"

// Tasks is the feed of a list that is known in advance.
func Tasks(tasks []Task) Feed {
	return func(_ context.Context, submit func(Task) error) error {
		for _, task := range tasks {
			if err := submit(task); err != nil {
				return err
			}
		}
		return nil
	}
}
