"""Three of silx's operations, which build from its files and through PyOpenCL's generators."""

import json

import numpy as np
from silx.opencl import convolution, medfilt, statistics

image = np.random.default_rng(1).random((32, 32), np.float32)
results = [
    statistics.Statistics(template=image)(image),
    medfilt.MedianFilter2D(image.shape, (3, 3)).medfilt2d(image),
    convolution.Convolution(image.shape, np.float32([0.25, 0.5, 0.25]))(image),
]
print(json.dumps(np.concatenate([np.ravel(one) for one in results]).tolist()))
