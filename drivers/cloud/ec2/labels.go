package ec2

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// labels are tags that an object must all have.
type labels map[string]string

func (d *Driver) installationLabels() labels {
	return labels{cloud.InstallationLabel: d.options.Installation}
}

func (d *Driver) machineLabels(id string) labels {
	return labels{cloud.InstallationLabel: d.options.Installation, cloud.MachineLabel: id}
}

func (l labels) filters() []types.Filter {
	var filters []types.Filter
	for _, key := range slices.Sorted(maps.Keys(l)) {
		filters = append(filters, filter("tag:"+key, l[key]))
	}
	return filters
}

// on checks a reply again, since what a filter lets through may be deleted.
func (l labels) on(tags []types.Tag) bool {
	found := tagMap(tags)
	for key, want := range l {
		if got, ok := found[key]; !ok || got != want {
			return false
		}
	}
	return true
}

// addTo makes sure that a call tags one kind of resource with the labels.
func (l labels) addTo(specifications []types.TagSpecification, kind types.ResourceType) []types.TagSpecification {
	tags := map[string]string{}
	var result []types.TagSpecification
	for _, specification := range specifications {
		if specification.ResourceType == kind {
			maps.Copy(tags, tagMap(specification.Tags))
		} else {
			result = append(result, specification)
		}
	}
	maps.Copy(tags, l)
	return append(result, types.TagSpecification{ResourceType: kind, Tags: tagList(tags)})
}

// ownTags are the template's tags, and the name that the console shows.
func ownTags(request cloud.Request, kinds ...types.ResourceType) []types.TagSpecification {
	tags := map[string]string{"Name": request.Name}
	maps.Copy(tags, request.Template.Tags)
	var specifications []types.TagSpecification
	for _, kind := range kinds {
		specifications = append(specifications, types.TagSpecification{ResourceType: kind, Tags: tagList(tags)})
	}
	return specifications
}

// tagList is sorted, because a repeated launch must have the very same parameters.
func tagList(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: new(key), Value: new(tags[key])})
	}
	return list
}

func tagMap(list []types.Tag) map[string]string {
	tags := make(map[string]string, len(list))
	for _, tag := range list {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags
}

// filter matches any of the values literally, where EC2 would see wildcards.
func filter(name string, values ...string) types.Filter {
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)
	result := types.Filter{Name: &name}
	for _, value := range values {
		result.Values = append(result.Values, escape.Replace(value))
	}
	return result
}
