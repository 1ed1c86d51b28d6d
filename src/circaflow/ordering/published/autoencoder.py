"""The autoencoder with a circular node (Kirby and Miranda 1996), fitted from many starts.

The loss is the paper's. Given the encoder, the best linear decoder is a regression, so only the
encoder is searched. All starts take their BFGS steps together, as rows of the same arrays.
"""

from dataclasses import dataclass

import numpy as np

from circaflow.ordering.circle import Array

STARTS = 40
_START_OFFSET = 0.75  # the best ellipse is often off centre, where centred starts seldom go
_MOST_STEPS = 150
_TOLERANCE = 1e-6  # as a share of the data's variance
_SUFFICIENT_DECREASE = 1e-4


@dataclass(frozen=True)
class CircularFit:
    angles: Array
    loss: float
    """Half the squared reconstruction error, averaged over samples."""


def fit_autoencoder(
    eigengenes: Array, rng: np.random.Generator, starts: int = STARTS
) -> CircularFit:
    """Encode samples by eigengenes on an ellipse, and keep the best of the random starts."""
    data = eigengenes - eigengenes.mean(axis=0)
    total = np.square(data).sum()
    # At unit variance, the same starts and step sizes suit any cohort.
    inputs = np.vstack([data.T / np.sqrt(total / data.size), np.ones(len(data))])
    targets = data / np.sqrt(total)
    weights = rng.standard_normal((starts, 2, len(inputs)))
    weights[..., :-1] /= np.sqrt(data.shape[1])
    weights[..., -1] *= _START_OFFSET
    weights, unexplained = _minimise(weights.reshape(starts, -1), inputs, targets)
    best = unexplained.argmin()
    x, y = weights[best].reshape(2, -1) @ inputs
    return CircularFit(np.arctan2(y, x), float(unexplained[best] * total / 2 / len(data)))


def _loss_and_gradient(weights: Array, inputs: Array, targets: Array) -> tuple[Array, Array]:
    """The share of variance left unexplained by each start, and its gradient."""
    starts, samples = len(weights), len(targets)
    code = (weights.reshape(2 * starts, -1) @ inputs).reshape(starts, 2, samples)
    inverse_radius = 1 / np.sqrt(code[:, :1] ** 2 + code[:, 1:] ** 2 + 1e-300)
    code *= inverse_radius
    centred = code - code.mean(axis=2, keepdims=True)
    cross = (centred.reshape(-1, samples) @ targets).reshape(starts, 2, -1)
    decoder = np.linalg.solve(centred @ centred.mT + 1e-10 * np.eye(2), cross)
    pull = (decoder.reshape(2 * starts, -1) @ targets.T).reshape(code.shape)
    pull -= decoder @ decoder.mT @ centred
    # Only the pull along the circle matters, and it turns a sample near the centre most.
    turn = (pull[:, 1:] * code[:, :1] - pull[:, :1] * code[:, 1:]) * inverse_radius
    gradient = ((turn * code[:, ::-1]).reshape(-1, samples) @ inputs.T).reshape(starts, 2, -1)
    return 1 - (decoder * cross).sum(axis=(1, 2)), (gradient * [[2], [-2]]).reshape(starts, -1)


def _minimise(weights: Array, inputs: Array, targets: Array) -> tuple[Array, Array]:
    """Run BFGS on each row. A row whose trial fails shortens its step while the others move on."""
    loss, gradient = _loss_and_gradient(weights, inputs, targets)
    final_weights, final_loss = weights.copy(), loss.copy()
    active = np.arange(len(weights))
    inverse_hessian = np.tile(np.eye(weights.shape[1]) * targets.shape[1], (len(weights), 1, 1))
    length = np.ones((len(weights), 1))
    for _ in range(_MOST_STEPS):
        step = -length * (inverse_hessian @ gradient[..., None])[..., 0]
        new_loss, new_gradient = _loss_and_gradient(weights + step, inputs, targets)
        promised = -(step * gradient).sum(axis=1)
        is_better = new_loss < loss - _SUFFICIENT_DECREASE * promised

        change = new_gradient - gradient
        curvature = (step * change).sum(axis=1)
        rate = ((is_better & (curvature > 1e-14)) / np.maximum(curvature, 1e-14))[:, None]
        image = (inverse_hessian @ change[..., None])[..., 0]
        partner = rate * ((1 + rate * (change * image).sum(axis=1)[:, None]) * step / 2 - image)
        half = step[:, :, None] * partner[:, None]
        inverse_hessian += half + half.mT

        moved = is_better[:, None]
        weights, gradient = weights + step * moved, np.where(moved, new_gradient, gradient)
        loss, length = np.where(is_better, new_loss, loss), np.where(moved, 1, 0.3 * length)
        final_weights[active], final_loss[active] = weights, loss
        going = promised > _TOLERANCE
        if not going.any():
            break
        if not going.all():
            active, weights, gradient, loss, length, inverse_hessian = (
                part[going] for part in (active, weights, gradient, loss, length, inverse_hessian)
            )
    return final_weights, final_loss
