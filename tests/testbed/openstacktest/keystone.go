package openstacktest

import (
	"crypto/rand"
	"net/http"
	"slices"
	"time"
)

type reference struct{ ID, Name string }

func (r reference) is(id, name string) bool {
	return r == reference{ID: id} || r == reference{Name: name}
}

type authRequest struct {
	Identity struct {
		Methods  []string
		Password struct {
			User struct {
				Name, Password string
				Domain         reference
			}
		}
		ApplicationCredential struct{ ID, Secret string } `json:"application_credential"`
	}
	Scope *struct {
		Project struct {
			reference
			Domain reference
		}
	}
}

func (a authRequest) valid() bool {
	if slices.Equal(a.Identity.Methods, []string{"application_credential"}) {
		given := a.Identity.ApplicationCredential
		return a.Scope == nil && given.ID == ApplicationCredentialID && given.Secret == ApplicationCredentialSecret
	}
	if !slices.Equal(a.Identity.Methods, []string{"password"}) || a.Scope == nil {
		return false
	}
	user, project := a.Identity.Password.User, a.Scope.Project
	return user.Name == Username && user.Password == Password && user.Domain.is("default", Domain) &&
		project.is(ProjectID, Project) && (project.ID != "" || project.Domain.is("default", Domain))
}

func unauthorized() reply {
	return reply{status: http.StatusUnauthorized, body: object{
		"error": object{"code": http.StatusUnauthorized, "title": "Unauthorized", "message": "The request you have made requires authentication."},
	}}
}

func (c *Cloud) logIn(r call) reply {
	var body struct{ Auth authRequest }
	if err := r.decode(&body); err != nil {
		return r.invalid("%v", err)
	}
	if !body.Auth.valid() {
		return unauthorized()
	}
	catalog := []object{c.catalogEntry("compute", nova), c.catalogEntry("network", "/network"), c.catalogEntry("image", "/image")}
	if !c.settings.NoCinder {
		catalog = append(catalog, c.catalogEntry("volumev3", cinder))
	}
	token := rand.Text()
	c.tokens[token] = true
	return reply{status: http.StatusCreated, token: token, body: object{"token": object{
		"methods": body.Auth.Identity.Methods, "catalog": catalog, "expires_at": time.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04:05.000000Z"),
		"project": object{"id": ProjectID, "name": Project, "domain": object{"id": "default", "name": Domain}},
	}}}
}

// catalogEntry also has an internal endpoint, which fails any test that uses it.
func (c *Cloud) catalogEntry(serviceType, path string) object {
	return object{"type": serviceType, "endpoints": []object{
		{"interface": "internal", "region": Region, "region_id": Region, "url": c.url + "/internal" + path},
		{"interface": "public", "region": Region, "region_id": Region, "url": c.url + path},
	}}
}
