"""Three of silx's operations, which build from its files and through PyOpenCL's generators."""

import json

import numpy as np
from silx.opencl import convolution, medfilt, statistics

image = np.random.default_rng(1).random((32, 32), np.float32)
results = [
    statistics.Statistics(template=image)(image),
    medfilt.MedianFilter2D(image.shape, (3, 3)).medfilt2d(image),
]
# silx probes the driver for an image format, which --as cannot stand for, so both ways are run.
weights = np.float32([0.25, 0.5, 0.25])
for options in ({}, {"dont_use_textures": True}):
    results.append(convolution.Convolution(image.shape, weights, extra_options=options)(image))
print(json.dumps(np.concatenate([np.ravel(one) for one in results]).tolist()))
