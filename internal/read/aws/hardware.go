package aws

import (
	"math"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

const megahertzPerGigahertz = 1000

// hardwareOf reads what Karpenter makes its labels of. It leaves out the network bandwidth, which Karpenter takes
// from AWS's manual, and for which the API has other figures on some types.
func hardwareOf(info types.InstanceTypeInfo) *catalog.Hardware {
	processor := info.ProcessorInfo
	if processor == nil || processor.Manufacturer == nil {
		return nil
	}
	h := &catalog.Hardware{
		CPUMaker: labelValue(processor.Manufacturer),
		ClockMHz: int(math.Round(aws.ToFloat64(processor.SustainedClockSpeedInGhz) * megahertzPerGigahertz)),
	}
	ebs := info.EbsInfo
	if ebs != nil && ebs.EbsOptimizedInfo != nil && ebs.EbsOptimizedSupport == types.EbsOptimizedSupportDefault {
		h.EBSMbps = number(ebs.EbsOptimizedInfo.MaximumBandwidthInMbps)
	}
	if network := info.NetworkInfo; network != nil {
		h.EncryptsInTransit = aws.ToBool(network.EncryptionInTransitSupported)
		if network.EfaInfo != nil {
			h.EFAs = number(network.EfaInfo.MaximumEfaInterfaces)
		}
	}
	if disks := info.InstanceStorageInfo; disks != nil && disks.NvmeSupport != types.EphemeralNvmeSupportUnsupported {
		h.LocalNVMeGB = int(aws.ToInt64(disks.TotalSizeInGB))
	}
	if info.GpuInfo != nil && len(info.GpuInfo.Gpus) == 1 {
		gpu := info.GpuInfo.Gpus[0]
		h.GPU = devices(gpu.Manufacturer, gpu.Name, gpu.Count)
		if gpu.MemoryInfo != nil {
			h.GPUMemoryMiB = number(gpu.MemoryInfo.SizeInMiB)
		}
	}
	h.Accelerator, h.NeuronCores = acceleratorOf(info)
	return h
}

func acceleratorOf(info types.InstanceTypeInfo) (accelerator catalog.Devices, neuronCores int) {
	if info.NeuronInfo != nil && len(info.NeuronInfo.NeuronDevices) == 1 {
		neuron := info.NeuronInfo.NeuronDevices[0]
		if neuron.CoreInfo != nil {
			neuronCores = number(neuron.Count) * number(neuron.CoreInfo.Count)
		}
		return devices(aws.String("aws"), neuron.Name, neuron.Count), neuronCores
	}
	if others := info.InferenceAcceleratorInfo; others != nil && len(others.Accelerators) == 1 {
		other := others.Accelerators[0]
		return devices(other.Manufacturer, other.Name, other.Count), 0
	}
	return catalog.Devices{}, 0
}

func devices(maker, name *string, count *int32) catalog.Devices {
	return catalog.Devices{Maker: labelValue(maker), Name: labelValue(name), Count: number(count)}
}

func labelValue(text *string) string {
	return strings.ToLower(strings.ReplaceAll(aws.ToString(text), " ", "-"))
}

func number(figure *int32) int { return int(aws.ToInt32(figure)) }
