package dmaaptest

import (
	"cmp"
	"net/http"
	"slices"
)

const (
	deleted = "DELETED"
	// These are the limits of the older Data Routers.
	maxUsername = 20
	maxPassword = 32
)

// Feed is a Data Router feed.
type Feed struct {
	ID             string `json:"feedId"`
	Name           string `json:"feedName"`
	Version        string `json:"feedVersion"`
	Description    string `json:"feedDescription"`
	Classification string `json:"asprClassification"`
	Owner          string `json:"owner"`
	PublishURL     string `json:"publishURL"`
	LogURL         string `json:"logURL"`
	Status         string `json:"status"`
	Publishers     []User `json:"pubs"`
	Subscribers    []User `json:"subs"`
}

// User is a publisher or a subscriber of a feed.
type User struct {
	PublisherID  string `json:"pubId,omitempty"`
	SubscriberID string `json:"subId,omitempty"`
	FeedID       string `json:"feedId"`
	Location     string `json:"dcaeLocationName"`
	Username     string `json:"username"`
	Password     string `json:"userpwd"`
	DeliveryURL  string `json:"deliveryURL,omitempty"`
	Decompress   bool   `json:"decompress,omitempty"`
	Privileged   bool   `json:"privilegedSubscriber,omitempty"`
}

// Feed returns a copy of the first feed of a name, which is zero if there is none.
// Its first publisher is the placeholder that it was made with.
func (b *Bus) Feed(name string) (copied Feed) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if feed := first(b.feeds, func(f *Feed) bool { return f.Name == name }); feed != nil {
		copied = *feed
		copied.Publishers, copied.Subscribers = slices.Clone(feed.Publishers), slices.Clone(feed.Subscribers)
	}
	return copied
}

func (b *Bus) feed(id string) *Feed {
	return first(b.feeds, func(f *Feed) bool { return f.ID == id && f.Status != deleted })
}

// listFeeds includes deleted feeds.
func (b *Bus) listFeeds(r *http.Request) (int, any) {
	query := r.URL.Query()
	return http.StatusOK, slices.DeleteFunc(append([]*Feed{}, b.feeds...), func(f *Feed) bool {
		return query.Has("feedName") && f.Name != query.Get("feedName") || query.Has("version") && f.Version != query.Get("version")
	})
}

func (b *Bus) getFeed(r *http.Request) (int, any) {
	if feed := b.feed(r.PathValue("id")); feed != nil {
		return http.StatusOK, feed
	}
	return notFound("feedId")
}

// addFeed revives a deleted feed of the same name and version, under its old id.
func (b *Bus) addFeed(r *http.Request) (int, any) {
	wanted := decode[Feed](r)
	if wanted.Name == "" || wanted.Version == "" || wanted.Owner == "" || wanted.Classification == "" {
		return missing("feedName, feedVersion, owner or asprClassification")
	}
	feed := first(b.feeds, func(f *Feed) bool { return f.Name == wanted.Name && f.Version == wanted.Version })
	switch {
	case feed == nil:
		feed = &Feed{ID: b.nextID()}
		b.feeds = append(b.feeds, feed)
	case feed.Status == deleted:
	case useExisting(r):
		return http.StatusOK, feed
	default:
		return refuse(http.StatusConflict, "", "")
	}
	wanted.ID, wanted.Status = feed.ID, "VALID"
	wanted.PublishURL, wanted.LogURL = "https://dr-prov.example/publish/"+feed.ID, "https://dr-prov.example/feedlog/"+feed.ID
	*feed = wanted
	b.appendPublisher(feed, User{Location: Central})
	return http.StatusOK, feed
}

// deleteFeed only marks the feed, and takes away all its users.
func (b *Bus) deleteFeed(r *http.Request) (int, any) {
	feed := b.feed(r.PathValue("id"))
	if feed == nil {
		return notFound("feedId")
	}
	feed.Status, feed.Publishers, feed.Subscribers = deleted, nil, nil
	b.appendPublisher(feed, User{Location: Central})
	return http.StatusNoContent, nil
}

func (b *Bus) appendPublisher(feed *Feed, user User) User {
	id := b.nextID()
	user.FeedID, user.PublisherID = feed.ID, feed.ID+"."+id
	user.Username, user.Password = cmp.Or(user.Username, "tmp_"+id), cmp.Or(user.Password, "made-up-"+id)
	feed.Publishers = append(feed.Publishers, user)
	return user
}

func (b *Bus) addUser(r *http.Request, add func(*Feed, User) User) (int, any) {
	user := decode[User](r)
	feed := b.feed(user.FeedID)
	switch {
	case user.Location == "":
		return missing("dcaeLocationName")
	case feed == nil:
		return notFound("feedId")
	case len(user.Username) > maxUsername || len(user.Password) > maxPassword:
		return refuse(http.StatusBadRequest, "too long: "+user.Username+" "+user.Password, "")
	}
	return http.StatusCreated, add(feed, user)
}

func (b *Bus) addPublisher(r *http.Request) (int, any) { return b.addUser(r, b.appendPublisher) }

func (b *Bus) addSubscriber(r *http.Request) (int, any) {
	return b.addUser(r, func(feed *Feed, user User) User {
		user.SubscriberID = b.nextID()
		feed.Subscribers = append(feed.Subscribers, user)
		return user
	})
}

func (b *Bus) deletePublisher(r *http.Request) (int, any) {
	for _, feed := range b.feeds {
		switch i := slices.IndexFunc(feed.Publishers, func(u User) bool { return u.PublisherID == r.PathValue("id") }); {
		case i < 0:
		case len(feed.Publishers) == 1:
			return refuse(http.StatusBadRequest, "a feed must keep one publisher", "")
		default:
			feed.Publishers = slices.Delete(feed.Publishers, i, i+1)
			return http.StatusNoContent, nil
		}
	}
	return notFound("pubId")
}

func (b *Bus) deleteSubscriber(r *http.Request) (int, any) {
	for _, feed := range b.feeds {
		if i := slices.IndexFunc(feed.Subscribers, func(u User) bool { return u.SubscriberID == r.PathValue("id") }); i >= 0 {
			feed.Subscribers = slices.Delete(feed.Subscribers, i, i+1)
			return http.StatusNoContent, nil
		}
	}
	return notFound("subId")
}
