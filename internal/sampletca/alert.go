package sampletca

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	onset  = "ONSET"
	abated = "ABATED"
)

// measurement is a VES event.
type measurement struct {
	header   eventHeader
	document any
}

type eventHeader struct {
	EventName  string `json:"eventName"`
	SourceName string `json:"sourceName"`
}

func parseMeasurement(body []byte) (measurement, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	var document any
	var shape struct {
		Event struct {
			Header eventHeader `json:"commonEventHeader"`
		} `json:"event"`
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return measurement{}, fmt.Errorf("the body is not JSON: %w", err)
	}
	if json.Unmarshal(body, &shape) != nil || shape.Event.Header.EventName == "" {
		return measurement{}, errors.New("the body must be one VES event, whose event.commonEventHeader has eventName and sourceName as text")
	}
	return measurement{header: shape.Event.Header, document: document}, nil
}

// alert is a DCAE closed-loop event, followed by what was measured.
type alert struct {
	ControlLoop   string            `json:"closedLoopControlName"`
	EventStatus   string            `json:"closedLoopEventStatus"`
	EventClient   string            `json:"closedLoopEventClient"`
	AlarmStart    int64             `json:"closedLoopAlarmStart"`
	AlarmEnd      int64             `json:"closedLoopAlarmEnd,omitempty"`
	RequestID     string            `json:"requestID"`
	From          string            `json:"from"`
	Version       string            `json:"version"`
	TargetType    string            `json:"target_type"`
	Target        string            `json:"target"`
	AAI           map[string]string `json:"AAI"`
	PolicyScope   string            `json:"policyScope"`
	PolicyName    string            `json:"policyName"`
	PolicyVersion string            `json:"policyVersion"`

	EventName      string      `json:"eventName"`
	SourceName     string      `json:"sourceName"`
	FieldPath      string      `json:"fieldPath"`
	Value          float64     `json:"value"`
	Direction      string      `json:"direction"`
	ThresholdValue json.Number `json:"thresholdValue"`
	Severity       string      `json:"severity"`
}

func newAlert(client string, t threshold, m measurement, value float64) alert {
	targetType, target := "VNF", "generic-vnf.vnf-name"
	if t.SchemaType == "VM" {
		targetType, target = "VM", "vserver.vserver-name"
	}
	return alert{
		ControlLoop:   t.ControlLoop,
		EventStatus:   cmp.Or(t.EventStatus, onset),
		EventClient:   client,
		AlarmStart:    time.Now().UnixMicro(),
		RequestID:     newUUID(),
		From:          "DCAE",
		Version:       t.Version,
		TargetType:    targetType,
		Target:        target,
		AAI:           map[string]string{target: m.header.SourceName},
		PolicyScope:   t.PolicyScope,
		PolicyName:    t.PolicyName,
		PolicyVersion: t.PolicyVersion,

		EventName:      m.header.EventName,
		SourceName:     m.header.SourceName,
		FieldPath:      t.FieldPath,
		Value:          value,
		Direction:      t.Direction,
		ThresholdValue: t.Value,
		Severity:       t.Severity,
	}
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
