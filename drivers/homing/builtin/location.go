package builtin

import (
	"fmt"
	"math"

	"github.com/loopwright/loopwright/drivers/homing"
)

const earthRadiusKM = 6371.0088

// misplaced says why a provider is not where the consumer wants it, if so.
func misplaced(wishes homing.Wishes, at homing.Location) string {
	wanted := wishes.Location
	byDistance := hasCoordinates(wanted) && (wishes.Rule == homing.Nearest || wishes.WithinKM > 0)
	switch {
	case byDistance && !hasCoordinates(at):
		return "it has no coordinates to measure the distance by"
	case byDistance:
		if km := distanceKM(wanted, at); wishes.WithinKM > 0 && km > wishes.WithinKM {
			return fmt.Sprintf("it is %.1f km away, and the limit is %g km", km, wishes.WithinKM)
		}
		return ""
	case wanted.Name == "" || wanted.Name == at.Name:
		return ""
	case at.Name == "":
		return "it names no location, and the need is in " + brief(wanted.Name)
	}
	return fmt.Sprintf("it is in %s, not %s", brief(at.Name), brief(wanted.Name))
}

func hasCoordinates(l homing.Location) bool { return l.Latitude != nil && l.Longitude != nil }

// distanceKM is the haversine formula. It rounds to the metre, so that equal distances tie on any processor.
func distanceKM(a, b homing.Location) float64 {
	const radians = math.Pi / 180
	haversine := func(degrees float64) float64 { return math.Pow(math.Sin(degrees*radians/2), 2) }
	h := haversine(*b.Latitude-*a.Latitude) + math.Cos(*a.Latitude*radians)*math.Cos(*b.Latitude*radians)*haversine(*b.Longitude-*a.Longitude)
	return math.Round(2*earthRadiusKM*math.Asin(math.Sqrt(min(max(h, 0), 1)))*1000) / 1000
}
