// Package run runs a whole check: it reads each job of a configuration, forms its clusters, applies the rules,
// sets aside what is accepted, and says whether the rest fails.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/comments"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Job is a job of the configuration, ready to be run.
type Job struct {
	config.Job
	// Request lacks only the paths and the scope. With --aws, its catalog grows during the scan.
	Request *read.Request
	// EC2 returns nil without --aws.
	EC2 func(*cluster.Cluster) (*cluster.EC2Facts, error)
	// OnlyReads is set to form the clusters, and apply no rule.
	OnlyReads bool
}

// Outcome is what the rules found and no ignore accepts.
type Outcome struct {
	// Clusters, Reports and Catalogs go together by index.
	Clusters []cluster.Cluster
	Reports  []check.Report
	Catalogs []catalog.Catalog
	// Takers are the releases of all clusters that take values from a file or a ConfigMap.
	Takers []cluster.Release

	// jobs holds the job of each cluster, and ran each job once.
	jobs, ran []Job
	// snapshots has an entry for each cluster, which is nil unless it was seen running.
	snapshots []*snapshot.Snapshot
	// run gathers all but the results.
	run     report.Run
	ignores *ignores
	trails  []read.Trail
	// declared names the variables of Terraform's root modules.
	declared []string
	// isWhole is set when all was read that the configuration is for.
	isWhole bool
	// empty says why there was nothing to check, if there was not.
	empty error
}

// Check runs the jobs in their order.
func Check(file *config.File, invocation report.Invocation, jobs []Job) (*Outcome, error) {
	if err := canShare(jobs); err != nil {
		return nil, err
	}
	last := jobs[len(jobs)-1]
	o := &Outcome{ran: jobs, ignores: newIgnores(file), isWhole: last.IsWhole && last.Cluster == nil}
	o.run.Root, o.run.Invocation = repositoryOf(invocation.Paths), invocation
	for _, job := range jobs {
		job.Request.Paths = job.Paths
		excludes := file.Excluder(job.Paths)
		job.Request.Scope = read.Scope{Configurations: config.Names, Reach: job.Reach, Excludes: excludes}
		if job.IsRest {
			job.Request.Scope.After = o.trails
		}
		if err := o.add(job); err != nil {
			return nil, err
		}
	}
	if len(o.Clusters) > 0 {
		o.empty = nil
	}
	return o, o.findNames(jobs)
}

// canShare refuses to give several clusters what can belong to only one.
func canShare(jobs []Job) error {
	request := jobs[0].Request
	isPiped := slices.Contains(request.ValuesPaths, "-") ||
		slices.Contains(request.Variables, read.Variable{Text: "-", IsFile: true})
	if len(jobs) > 1 && (request.Live.Read != nil || isPiped) {
		return errors.New("The configuration lists clusters. With --live or standard input, choose one with --cluster.")
	}
	return nil
}

func repositoryOf(paths []string) string {
	for _, path := range append(slices.Clone(paths), ".") {
		if root := files.Repository(path); root != "" {
			return root
		}
	}
	return ""
}

func (o *Outcome) add(job Job) error {
	var written []accept.Entry
	job.Request.Comments = read.Comments{MayBeIn: comments.MayBeIn, Read: func(file string, text []byte) error {
		entries, err := comments.Read(file, text)
		written = append(written, entries...)
		return err
	}}
	input, err := read.Read(*job.Request)
	if err != nil {
		return err
	}
	clusters, notRead, err := job.form(input)
	if err != nil {
		return err
	}
	if len(clusters) == 0 {
		err := job.nothingToCheck()
		o.empty = cmp.Or(o.empty, err)
		if job.Cluster != nil {
			o.skip(cluster.NotRead(gap.NoStep, gap.Nothing, "Cluster %s: %v", job.Cluster.Name, err))
		}
	}
	o.skip(notRead...)
	o.declared = append(o.declared, input.Declared...)
	o.Takers = append(o.Takers, input.Takers...)
	o.trails = append(o.trails, input.Trail)
	o.run.NamedFiles = append(o.run.NamedFiles, input.NamedFiles...)
	o.run.FirstFile = cmp.Or(o.run.FirstFile, input.FirstFile)
	o.run.Read.Add(report.Counts(input.Counts))
	o.ignores.begin(job, written)

	names := namesOf(clusters)
	for _, c := range clusters {
		running := snapshotOf(&c, input)
		found, err := o.judge(job, &c, running)
		if err != nil {
			return err
		}
		// The rules have had the cluster's own name. Paths that define several clusters leave each its name.
		if job.Cluster != nil && len(names) < 2 {
			c.Name, c.Namesake = job.Cluster.Name, cluster.Namesake{}
		} else if job.Cluster != nil {
			c.Variant = cmp.Or(c.Variant, job.Cluster.Name)
		}
		if found, err = o.ignores.sift(job, &c, found); err != nil {
			return err
		}
		o.Clusters = append(o.Clusters, c)
		o.jobs, o.snapshots = append(o.jobs, job), append(o.snapshots, running)
		o.Reports = append(o.Reports, found)
		o.Catalogs = append(o.Catalogs, job.Request.Catalog)
	}
	return nil
}

func (o *Outcome) judge(job Job, c *cluster.Cluster, running *snapshot.Snapshot) (check.Report, error) {
	if job.OnlyReads {
		return check.Report{}, nil
	}
	ec2, err := job.EC2(c)
	if err != nil {
		return check.Report{}, err
	}
	planned, err := job.tryPlan(c, running)
	if err != nil {
		return check.Report{}, err
	} else if planned != nil {
		o.run.Planned = append(o.run.Planned, *planned)
	}
	return check.Run(check.Input{Cluster: c, Catalog: job.Request.Catalog, Levels: job.Settings.Levels, EC2: ec2, Planned: planned})
}

func namesOf(clusters []cluster.Cluster) map[string]bool {
	names := map[string]bool{}
	for i := range clusters {
		names[clusters[i].Name] = true
	}
	delete(names, "")
	return names
}

func (o *Outcome) skip(gaps ...cluster.Gap) {
	isUnrelated := func(g cluster.Gap) bool { return g.IsUnrelated }
	o.run.Skipped = ofNoCluster(slices.Concat(o.run.Skipped, cluster.Listed(gaps)))
	o.run.Unrelated = ofNoCluster(slices.Concat(o.run.Unrelated, list.Where(gaps, isUnrelated)))
}

// Run merges the findings for printing. It fails where there was nothing to check.
func (o *Outcome) Run() (report.Run, error) { return o.merged(o.Reports), o.emptiness() }

// emptiness is nil where there was something to check.
func (o *Outcome) emptiness() error {
	if o.empty == nil {
		return nil
	}
	return fmt.Errorf("%w%s", o.empty, o.run.WhyEmpty())
}

func (o *Outcome) merged(reports []check.Report) report.Run {
	run := o.run
	run.Clusters = o.Clusters
	run.Results = report.NewResults(o.Clusters, reports)
	run.Accepted = slices.Clone(o.ignores.accepted)
	if unused := o.ignores.unused(); len(unused) > 0 {
		result := report.Result{Cluster: &cluster.Cluster{}, Findings: report.Merge(unused), OfIgnores: true}
		run.Results = append(run.Results, result)
	}
	return run.WithoutMootGaps()
}
