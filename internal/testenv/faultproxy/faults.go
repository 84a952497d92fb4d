package faultproxy

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
)

// Fault is what happens to one request.
type Fault int

// The faults. From LostAnswer on, the server has carried the request out.
const (
	Pass          Fault = iota // none
	Answered                   // a hook has written the answer
	InternalError              // 500
	SlowDown                   // 503
	Reset                      // the connection is dropped
	LostAnswer                 // the connection is dropped before the answer
	Cut                        // the connection is dropped halfway through the answer's body
	Stall                      // as Cut, but the connection stays open and silent
)

// Refuse answers with an S3 error, and returns Answered for a hook to return.
func Refuse(w http.ResponseWriter, status int, code string) Fault {
	w.Header().Set("Content-Type", "application/xml")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, http.StatusText(status))
	return Answered
}

func (p *Proxy) inflict(fault Fault, w http.ResponseWriter, r *http.Request) {
	switch fault {
	case Answered:
	case Pass:
		p.forward.ServeHTTP(w, r)
	case InternalError:
		_, _ = io.Copy(io.Discard, r.Body)
		Refuse(w, http.StatusInternalServerError, "InternalError")
	case SlowDown:
		_, _ = io.Copy(io.Discard, r.Body)
		Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	case Reset:
		panic(http.ErrAbortHandler)
	case LostAnswer, Cut, Stall:
		answer := httptest.NewRecorder()
		p.forward.ServeHTTP(answer, r)
		if body := answer.Body.Bytes(); fault != LostAnswer && len(body) > 0 {
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = w.Write(body[:len(body)/2])
			_ = http.NewResponseController(w).Flush()
		}
		if fault == Stall {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}
