apiVersion: v2
name: aws-ebs-csi-driver
version: 2.64.0
