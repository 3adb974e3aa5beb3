package iam

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const yes, no, maybe = verdict.Yes, verdict.No, verdict.Maybe

// marked turns ~ into unknown text, and ~1 and ~2 into two ids.
var marked = strings.NewReplacer(
	"~1", value.UnknownText+"i000000000001", "~2", value.UnknownText+"i000000000002", "~", value.UnknownText,
).Replace

func policyOf(t *testing.T, statements string) Policy {
	t.Helper()
	documents, err := value.Parse("Statement: [" + statements + "]")
	if err != nil {
		t.Fatal(err)
	}
	policy, err := Read("p", documents[0].MapScalars(func(n *value.Node) *value.Node {
		return &value.Node{Kind: n.Kind, Text: marked(n.Text)}
	}))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

type verdicts map[string]verdict.Verdict

func (all verdicts) judge(t *testing.T, decide func(Policy) Decision) {
	t.Helper()
	for statements, want := range all {
		t.Run(statements, func(t *testing.T) {
			d := decide(policyOf(t, statements))
			if isNamed := len(d.Unread)+len(d.Unjudged) > 0; d.Verdict() != want || want == maybe && !isNamed {
				t.Errorf("got %v (%+v), want %v", d.Verdict(), d, want)
			}
		})
	}
}

func TestAllows(t *testing.T) {
	const all = "{Effect: Allow, Action: '*', Resource: '*'}, "
	on := func(resource string) string { return "{Effect: Allow, Action: 'ec2:*', Resource: " + resource + "}" }
	when := func(condition string) string {
		return "{Effect: Allow, Action: 'ec2:*', Condition: {" + condition + "}}"
	}
	verdicts{
		"":  no,
		all: yes,
		"{Effect: Allow, Action: 'EC2:create?olume'}":                           yes,
		"{Effect: Allow, Action: [ec2:CreateVolumes, 'ec2:Describe*']}":         no,
		"{Effect: Allow, NotAction: 'iam:*'}":                                   yes,
		"{Effect: Allow, NotAction: 'ec2:*Volume'}":                             no,
		"{Effect: Allow, Action: 'ec2:~'}":                                      maybe,
		"{Effect: Allow, Action: 's3:~'}":                                       no,
		"{Effect: '~', Action: '*'}":                                            maybe,
		"'~'":                                                                   maybe,
		all + "'~'":                                                             yes,
		all + "{Effect: Deny, Action: 'ec2:Create*'}":                           no,
		all + "{Effect: Deny, NotAction: 's3:*'}":                               no,
		all + "{Effect: Deny, Action: '*', Resource: 'arn:aws:s3:::b'}":         yes,
		all + "{Effect: Deny, Action: '*', NotResource: 'arn:aws:s3:::b'}":      no,
		all + "{Effect: Deny, Action: '*', Condition: {Bool: {a: false}}}":      maybe,
		on("'arn:aws:ec2:us-east-1:123456789012:volume/*'"):                     yes,
		on("'arn:~:ec2:*'"):                                                     yes,
		on("'arn:aws:ec2:*:${aws:PrincipalAccount}:volume/*'"):                  yes,
		on("'arn:aws:ec2:*:*:snapshot/*'"):                                      no,
		on("'arn:aws:ec2:*:*:volume/vol-0123'"):                                 maybe,
		on("{'Fn::Sub': x}"):                                                    maybe,
		on("[]"):                                                                no,
		when("StringLike: {aws:RequestTag/CSIVolumeName: '*'}"):                 yes,
		when("StringEquals: {aws:requesttag/ebs.csi.aws.com/cluster: true}"):    yes,
		when("StringNotEquals: {aws:RequestTag/ebs.csi.aws.com/cluster: true}"): no,
		when("'Null': {aws:RequestTag/ebs.csi.aws.com/cluster: false}"):         yes,
		when("StringEquals: {aws:RequestTag/team: db}"):                         maybe,
		when("NumericLessThan: {ec2:VolumeSize: 100}"):                          maybe,
	}.judge(t, func(p Policy) Decision { return (&Role{Policies: []Policy{p}}).Allows("ec2:CreateVolume") })

	verdicts{
		on("'arn:aws:ec2:*:*:volume/*'"):                                 no,
		on("['arn:aws:ec2:*:*:volume/*', 'arn:aws:ec2:*:*:instance/*']"): yes,
	}.judge(t, func(p Policy) Decision { return (&Role{Policies: []Policy{p}}).Allows(AttachVolume) })

	verdicts{all: yes, "{Effect: Allow, Action: 's3:*'}": no}.judge(t, func(boundary Policy) Decision {
		return (&Role{Policies: []Policy{Managed(DriverPolicy)}, Boundary: &boundary}).Allows(AttachVolume)
	})
}

func TestTrust(t *testing.T) {
	account := ServiceAccount{"kube-system", "ebs-csi-controller-sa"}
	token := func(operator, key, value string) string {
		return fmt.Sprintf("{Effect: Allow, Action: sts:AssumeRoleWithWebIdentity, Principal: {Federated: '~1'}, "+
			"Condition: {%s: {%q: %q}}}", operator, key, value)
	}
	service := func(actions, name string) string {
		return "{Effect: Allow, Action: [" + actions + "], Principal: {Service: '" + name + "'}}"
	}
	const both, sub = "sts:AssumeRole, sts:TagSession", "oidc.example/id/1:sub"
	verdicts{
		token("StringEquals", sub, account.Subject()):                               yes,
		token("ForAnyValue:StringEquals", sub, account.Subject()):                   yes,
		token("StringEquals", sub, "system:serviceaccount:kube-system:ebs"):         no,
		token("StringEquals", sub, "system:serviceaccount:kube-system:*"):           no,
		token("StringLike", sub, "system:serviceaccount:*:ebs-csi-*"):               yes,
		token("StringEquals", sub, "system:serviceaccount:~:ebs-csi-controller-sa"): maybe,
		token("StringEquals", sub, "system:serviceaccount:~:other"):                 no,
		token("StringEquals", "oidc-provider/"+sub, account.Subject()):              no,
		token("StringEquals", "https://"+sub, account.Subject()):                    no,
		token("StringEquals", "oidc.example/id/1:aud", "sts.amazonaws.com"):         yes,
		token("StringEquals", "oidc.example/id/1:aud", account.Subject()):           no,
		service(both, PodIdentityService):                                           no,
	}.judge(t, func(p Policy) Decision { return (&Role{Trust: p}).TrustsWebIdentity(account) })
	verdicts{
		service(both, PodIdentityService):             yes,
		service(both, "pods.eks.~"):                   yes,
		service(both, "~"):                            maybe,
		service(both, "eks.amazonaws.com"):            no,
		service("sts:AssumeRole", PodIdentityService): no,
		token("StringEquals", sub, account.Subject()): no,
	}.judge(t, func(p Policy) Decision { return (&Role{Trust: p}).TrustsPodIdentity(account, true) })
	verdicts{service("sts:AssumeRole", PodIdentityService): yes}.
		judge(t, func(p Policy) Decision { return (&Role{Trust: p}).TrustsPodIdentity(account, false) })
}

func TestKeyUse(t *testing.T) {
	const arn = "arn:aws:iam::111111111111:role/ebs"
	use := func(key, own Policy) Decision {
		k := &Key{ARNs: []string{marked("arn:aws:kms:us-east-1:~:key/~1")}, Policies: []Policy{key}}
		return k.Use(&Role{ARNs: []string{arn}, Policies: []Policy{own}}, "kms:CreateGrant").Decision
	}
	to := func(principal string) string {
		return "{Effect: Allow, Action: 'kms:*', Principal: {AWS: '" + principal + "'}}"
	}
	on := func(resource, more string) string {
		return "{Effect: Allow, Action: kms:CreateGrant, Resource: '" + resource + "', " + more + "}"
	}
	verdicts{
		to(arn):                              yes,
		to("*"):                              yes,
		to("~"):                              maybe,
		to("arn:aws:iam::111111111111:root"): no,
		to("arn:aws:iam::111111111111:role/other"): no,
	}.judge(t, func(key Policy) Decision { return use(key, Policy{}) })
	verdicts{
		to("arn:aws:iam::111111111111:root"): yes,
		to("111111111111"):                   yes,
		to("arn:~:iam::~:root"):              yes,
		to("222222222222"):                   no,
		to("arn:aws:iam::~:role/admin"):      no,
		to("111111111111") + ", {Effect: Deny, Action: '*', NotPrincipal: {AWS: '111111111111'}}": no,
	}.judge(t, func(key Policy) Decision { return use(key, Managed("AdministratorAccess")) })
	verdicts{
		on("arn:aws:kms:*:*:key/*", ""):                                                     yes,
		on("arn:aws:kms:us-east-1:~:key/~1", ""):                                            yes,
		on("arn:aws:kms:us-east-1:~:key/~2", ""):                                            no,
		on("arn:aws:kms:eu-west-1:*:key/*", ""):                                             no,
		on("arn:aws:kms:*:*:alias/disks", ""):                                               no,
		on("*", "Condition: {Bool: {kms:GrantIsForAWSResource: true}}"):                     yes,
		on("*", "Condition: {StringEquals: {kms:ViaService: ec2.us-east-1.amazonaws.com}}"): yes,
		on("*", "Condition: {StringLike: {kms:ViaService: 's3.*.amazonaws.com'}}"):          no,
	}.judge(t, func(own Policy) Decision { return use(DefaultKeyPolicy(), own) })
}

func TestRegionsAndAccounts(t *testing.T) {
	const here, there = "111111111111", "222222222222"
	role := func(own Policy) *Role {
		return (&Role{ARNs: []string{"arn:aws:iam::" + here + ":role/ebs"}, Policies: []Policy{own}}).In("us-east-1")
	}
	use := func(account string, own Policy, policies ...Policy) Decision {
		key := &Key{ARNs: []string{"arn:aws:kms:us-east-1:" + account + ":key/1"}, Policies: policies}
		return key.Use(role(own), "kms:Decrypt").Decision
	}
	when := func(operator, key, value string) string {
		return fmt.Sprintf("{Effect: Allow, Action: '*', Principal: '*', Condition: {%s: {%s: '%s'}}}", operator, key, value)
	}
	const via = "kms:ViaService"
	verdicts{
		when("StringEquals", via, "ec2.us-east-1.amazonaws.com"):    yes,
		when("StringEquals", via, "ec2.eu-west-1.amazonaws.com"):    no,
		when("StringEquals", via, "ec2.~.amazonaws.com"):            yes,
		when("StringEquals", via, "ec2.*.amazonaws.com"):            no,
		when("StringEquals", via, "ec2.amazonaws.com"):              no,
		when("StringLike", via, "ec2.*.amazonaws.com"):              yes,
		when("StringLike", via, "*.amazonaws.com"):                  yes,
		when("StringLike", via, "ec2.*"):                            yes,
		when("StringNotEquals", via, "ec2.eu-west-1.amazonaws.com"): yes,
		when("StringEquals", "kms:CallerAccount", here):             yes,
		when("StringEquals", "kms:CallerAccount", "~1"):             yes,
		when("StringEquals", "kms:CallerAccount", there):            no,
		when("StringEquals", "aws:RequestedRegion", "eu-west-1"):    no,
	}.judge(t, func(key Policy) Decision { return use(here, Policy{}, key) })

	const decrypts = "{Effect: Allow, Action: kms:Decrypt}"
	namesRole := policyOf(t, "{Effect: Allow, Action: '*', Principal: {AWS: 'arn:aws:iam::"+here+":role/ebs'}}")
	verdicts{"": no, decrypts: yes}.judge(t, func(own Policy) Decision { return use(there, own, namesRole) })
	verdicts{decrypts: no}.judge(t, func(own Policy) Decision { return use(there, own, DefaultKeyPolicy()) })
	verdicts{"": yes}.judge(t, func(own Policy) Decision {
		return use(there, own, Grant("g", role(own).ARNs[0], []string{"Decrypt"}, false))
	})

	on := func(resource string) string { return "{Effect: Allow, Action: '*', Resource: '" + resource + "'}" }
	verdicts{
		on("arn:aws:ec2:us-east-1::snapshot/*"):     yes,
		on("arn:aws:ec2:*:*:snapshot/*"):            yes,
		on("arn:aws:ec2:eu-west-1::snapshot/*"):     no,
		on("arn:aws:ec2:*:" + here + ":snapshot/*"): no,
	}.judge(t, func(own Policy) Decision { return role(own).AllowsRestore() })
}

func TestParse(t *testing.T) {
	const statement = `{"Effect": "Allow", "Action": "*"}`
	for text, want := range map[string]string{
		`{"Statement": ` + statement + `}`:                         "",
		"\ufeff{\r\n\t\"Statement\": [" + statement + "]\r\n}\r\n": "",
		``:   "must be an object",
		`[]`: "must be an object",
		`{"Statement": [{"Effect": "Allow", "Actions": "*"}]}`: `no key "Actions". Did you mean`,
		`{"Statement": [{"Effect": "Permit", "Action": "*"}]}`: "must be Allow or Deny",
		`{"Statement": [{"Effect": "Allow"}]}`:                 "needs Action or NotAction",
		`{"Statement": ["text"]}`:                              "must be Allow or Deny",
	} {
		t.Run(text, func(t *testing.T) {
			policy, err := Parse("p", text)
			if want == "" && (err != nil || len(policy.Statements) != 1) ||
				want != "" && (!policy.IsUnread || !strings.Contains(fmt.Sprint(err), want)) {
				t.Errorf("got %+v and %v, want %q", policy, err, want)
			}
		})
	}
}

// A sure answer must hold whatever the unknown text turns out to be, and known text must get a sure one.
func TestMatchesAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		var text []byte
		for range random.IntN(6) {
			text = append(text, letters[random.IntN(len(letters))])
		}
		return string(text)
	}
	fill := func(text string) string {
		return regexp.MustCompile("~").ReplaceAllStringFunc(text, func(string) string { return word("ab") })
	}
	for range 3000 {
		pattern, text := word("aabb*?~"), word("aaabbb~")
		answer := matches(marked(pattern), marked(text))
		expression := "^" + strings.NewReplacer("*", ".*", "?", ".").Replace(fill(pattern)) + "$"
		truth := verdict.Of(regexp.MustCompile(expression).MatchString(fill(text)))
		if answer != truth && (answer != maybe || !strings.Contains(pattern+text, "~")) {
			t.Fatalf("%q against %q: got %v, but %s gives %v", pattern, text, answer, expression, truth)
		}
	}
}
