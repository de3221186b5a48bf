package cloud_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/ec2"
	"github.com/loopwright/loopwright/internal/fault"
)

// frugal is the EC2 driver with one more rule. Embedding the concrete type keeps its Finish and VisibilityLag.
type frugal struct{ *ec2.Driver }

func (f frugal) Start(ctx context.Context, request cloud.Request) (string, error) {
	if !strings.HasPrefix(request.Template.Hardware, "t3.") {
		return "", fault.Permanentf("%s is not allowed here: use a t3", request.Template.Hardware)
	}
	return f.Driver.Start(ctx, request)
}

func Example_extendingADriver() {
	plain, err := ec2.New(ec2.Options{
		Installation: strings.Repeat("0", 32), Region: "eu-west-1", Endpoint: "http://127.0.0.1:1", AccessKeyID: "id", SecretAccessKey: "key",
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	var driver cloud.Driver = frugal{plain}
	_, err = driver.Start(context.Background(), cloud.Request{Template: cloud.Template{Hardware: "p5.48xlarge"}})
	fmt.Println(err)
	// Output: p5.48xlarge is not allowed here: use a t3
}
