package dmaaptest

import (
	"net/http"
	"slices"
	"strings"
)

// Topic is a Message Router topic.
type Topic struct {
	FQTN            string   `json:"fqtn"`
	Name            string   `json:"topicName"`
	Description     string   `json:"topicDescription"`
	Owner           string   `json:"owner"`
	Transactions    string   `json:"tnxEnabled"`
	ReplicationCase string   `json:"replicationCase"`
	GlobalURL       string   `json:"globalMrURL"`
	Clients         []Client `json:"clients"`
}

// Client is a client of a topic.
type Client struct {
	ID       string   `json:"mrClientId"`
	FQTN     string   `json:"fqtn"`
	Location string   `json:"dcaeLocationName"`
	Role     string   `json:"clientRole"`
	Actions  []string `json:"action"`
	TopicURL string   `json:"topicURL"`
}

// Topic returns a copy of a topic, which is zero if there is none.
func (b *Bus) Topic(fqtn string) (copied Topic) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if topic := b.topic(fqtn); topic != nil {
		copied = *topic
		copied.Clients = slices.Clone(topic.Clients)
	}
	return copied
}

// DropClients removes all clients of a topic, as their owners might.
func (b *Bus) DropClients(fqtn string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.topic(fqtn).Clients = nil
}

func (b *Bus) topic(fqtn string) *Topic {
	return first(b.topics, func(t *Topic) bool { return t.FQTN == fqtn })
}

func (b *Bus) listTopics(*http.Request) (int, any) {
	return http.StatusOK, append([]*Topic{}, b.topics...)
}

func (b *Bus) getTopic(r *http.Request) (int, any) {
	if topic := b.topic(r.PathValue("id")); topic != nil {
		return http.StatusOK, topic
	}
	return notFound("fqtn")
}

func (b *Bus) addTopic(r *http.Request) (int, any) {
	topic := decode[Topic](r)
	if topic.Name == "" || topic.Description == "" || topic.Owner == "" {
		return missing("topicName, topicDescription or owner")
	}
	if topic.FQTN = topic.Name; !strings.Contains(topic.Name, ".") {
		topic.FQTN = Namespace + topic.Name
	}
	switch existing := b.topic(topic.FQTN); {
	case existing == nil:
		b.topics = append(b.topics, &topic)
		return http.StatusCreated, topic
	case useExisting(r):
		return http.StatusCreated, existing
	}
	return refuse(http.StatusConflict, "topic already exists: "+topic.FQTN, "fqtn")
}

// deleteTopic takes the clients with it.
func (b *Bus) deleteTopic(r *http.Request) (int, any) {
	i := slices.Index(b.topics, b.topic(r.PathValue("id")))
	if i < 0 {
		return notFound("fqtn")
	}
	b.topics = slices.Delete(b.topics, i, i+1)
	return http.StatusNoContent, nil
}

// addClient does not look for duplicates.
func (b *Bus) addClient(r *http.Request) (int, any) {
	client := decode[Client](r)
	topic := b.topic(client.FQTN)
	switch {
	case client.Role == "" || len(client.Actions) == 0:
		return missing("clientRole or action")
	case client.Location != Central && client.Location != Edge:
		return refuse(http.StatusBadRequest, "no MR cluster is at "+client.Location, "dcaeLocationName")
	case topic == nil:
		return notFound("fqtn")
	}
	client.ID, client.TopicURL = b.nextID(), "https://message-router.example:3905/events/"+topic.FQTN
	topic.Clients = append(topic.Clients, client)
	return http.StatusOK, client
}

func (b *Bus) deleteClient(r *http.Request) (int, any) {
	for _, topic := range b.topics {
		if i := slices.IndexFunc(topic.Clients, func(c Client) bool { return c.ID == r.PathValue("id") }); i >= 0 {
			topic.Clients = slices.Delete(topic.Clients, i, i+1)
			return http.StatusNoContent, nil
		}
	}
	return notFound("mrClientId")
}
