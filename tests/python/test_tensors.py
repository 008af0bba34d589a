"""Signed distance on the tensors of PyTorch and JAX, against closed forms."""

import itertools

import numpy as np
import pytest

import solids
from headrace.geometry import Circle, Parameter, Sphere

POINTS = np.random.default_rng(0).uniform(-2, 4, (4, 5, 3))
BALL = Sphere((0, 0, 0), 2)
GROWING = Sphere((0, 0, 0), Parameter("r"))
RADII = np.linalg.norm(POINTS, axis=-1)
OUTWARD = POINTS / RADII[..., None]
HESSIAN = (OUTWARD[..., None] * OUTWARD[..., None, :] - np.eye(3)) / RADII[..., None, None]
SDF, GRADIENT = (a.reshape(4, 5, *a.shape[1:]) for a in solids.box_distance(POINTS.reshape(-1, 3)))


def assert_close(found, due, tolerance=1e-12):
    assert found.shape == np.shape(due)
    np.testing.assert_allclose(np.reshape(found.tolist(), found.shape), due, atol=tolerance)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    module = pytest.importorskip("jax")
    module.config.update("jax_enable_x64", True)
    yield module
    module.config.update("jax_enable_x64", False)


def test_arrays_of_any_batch_shape(box):
    for at in (..., (1, 2), (slice(0),)):
        sdf, gradient = box.signed_distance(POINTS[at], True)
        assert_close(sdf, SDF[at])
        assert_close(gradient, GRADIENT[at])
    assert box.closest_point(POINTS)["point"].shape == POINTS.shape
    assert np.array_equal(box.contains(POINTS), SDF > 0)


def test_torch_gets_the_exact_gradient(torch, box, backend):
    points = torch.tensor(POINTS, requires_grad=True)
    sdf, gradient = box.signed_distance(points.transpose(0, 1), True, backend=backend)
    assert_close(sdf.T, SDF)
    assert_close(gradient.transpose(0, 1), GRADIENT)
    sdf.square().sum().backward()
    assert_close(points.grad, 2 * SDF[..., None] * GRADIENT)
    for dtype, due in [("float32",) * 2, ("bfloat16", "float32"), ("int64", "float64")]:
        found = box.signed_distance(points.to(getattr(torch, dtype)))
        assert found.dtype == getattr(torch, due)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torchs_transforms(torch, box):
    points, func = torch.tensor(POINTS), torch.func
    assert_close(func.vmap(box.signed_distance, 1, 1)(points), SDF)
    assert_close(func.vmap(func.vmap(func.grad(box.signed_distance)))(points), GRADIENT)
    assert_close(func.jacfwd(box.signed_distance)(points[0, 0]), GRADIENT[0, 0])
    for outer, inner in itertools.product([func.jacfwd, func.jacrev], repeat=2):
        assert_close(func.vmap(outer(inner(BALL.signed_distance)))(points[0]), HESSIAN[0], 1e-8)
    with torch.autograd.forward_ad.dual_level():
        dual = BALL.signed_distance(torch.autograd.forward_ad.make_dual(points, points))
        assert_close(torch.autograd.forward_ad.unpack_dual(dual).tangent, -RADII)
    compiled = torch.compile(lambda p: 2 * box.signed_distance(p + 0), backend="eager")
    assert_close(
        torch.autograd.grad(compiled(points.requires_grad_()).sum(), points)[0], 2 * GRADIENT
    )
    assert torch.autograd.gradgradcheck(BALL.signed_distance, points[0])


def test_a_loss_on_the_gradient_trains_weights(torch):
    weight = torch.tensor(3.0, requires_grad=True)
    points = torch.tensor(POINTS, requires_grad=True)
    (slope,) = torch.autograd.grad(
        (weight * BALL.signed_distance(points)).sum(), points, create_graph=True
    )
    slope.square().sum().backward(retain_graph=True)
    assert weight.grad == pytest.approx(2 * 3 * 20)
    (second,) = torch.autograd.grad(slope[..., 0].sum(), points, create_graph=True)
    assert_close(second, 3 * HESSIAN[..., 0], 1e-8)
    with pytest.raises(NotImplementedError, match="order 3"):
        second.sum().backward()


def test_second_derivatives_do_not_reach_across_the_medial_axis(torch, box):
    points = torch.tensor([[2, 0.5, 2.5 + 1e-9], [2, 0.5, 3], [4, 0.5, 3.0001]], dtype=float)
    found = torch.func.vmap(torch.func.hessian(box.signed_distance))(points)
    assert_close(found, [np.zeros((3, 3))] * 2 + [np.diag([0, 0, -1])], 2e-4)


def test_torch_parameters(torch):
    points, radii = torch.tensor(POINTS), torch.rand(4, 5, dtype=float) + 1

    def sdf(at, r):
        return GROWING.signed_distance(at, params={"r": r, "unused": "text"})

    assert_close(sdf(points, 2), 2 - RADII)
    assert_close(sdf(points, radii.numpy().reshape(-1, 1)), radii.numpy() - RADII)
    assert_close(torch.func.vmap(sdf)(points, radii[:, 0]), radii.numpy()[:, :1] - RADII)
    assert_close(torch.func.jacfwd(sdf)(points[0, 0], radii[0, 0]), -OUTWARD[0, 0])
    with pytest.raises(NotImplementedError, match="by params"):
        sdf(points, radii.requires_grad_()).sum().backward()
    with pytest.raises(ValueError, match=r"has the shape \(5,\)"):
        sdf(points, radii[0])


def test_jaxs_transforms(jax, box, backend):
    def sdf(at):
        return box.signed_distance(at, backend=backend)

    points = jax.numpy.asarray(POINTS)
    assert isinstance(sdf(points), jax.Array)
    assert (
        sdf(points.astype("float16")).dtype == jax.jit(sdf)(points.astype("float32")).dtype == "f"
    )
    for wrap in (lambda f: f, jax.jit):
        assert_close(wrap(sdf)(points), SDF)
        assert_close(wrap(jax.vmap(sdf, 1, 1))(points), SDF)
        assert_close(wrap(jax.vmap(jax.vmap(jax.grad(sdf))))(points), GRADIENT)
        assert_close(
            wrap(jax.grad(lambda p: (sdf(p) ** 2).sum()))(points), 2 * SDF[..., None] * GRADIENT
        )
        assert_close(wrap(jax.vmap(jax.hessian(BALL.signed_distance)))(points[0]), HESSIAN[0], 1e-8)
    assert_close(
        jax.jacfwd(lambda p: BALL.signed_distance(p, True)[1])(points[0, 0]), HESSIAN[0, 0], 1e-8
    )
    with pytest.raises(NotImplementedError, match="order 3"):
        jax.jacfwd(jax.hessian(sdf))(points[0, 0])


def test_jaxs_second_derivatives_pass_through_scan(jax):
    def scanned(at):
        return jax.lax.map(BALL.signed_distance, at[None])[0]

    for outer, inner in itertools.product([jax.jacfwd, jax.jacrev], repeat=2):
        assert_close(outer(inner(scanned))(POINTS[0, 0]), HESSIAN[0, 0], 1e-8)


def test_parameters_broadcast_over_a_batch():
    radii = np.arange(1.0, 5.0)[:, None]
    for given in (radii, radii[..., None], np.repeat(radii, 5, 1), np.repeat(radii, 5)):
        assert_close(GROWING.signed_distance(POINTS, params={"r": given}), radii - RADII)
    assert np.array_equal(GROWING.contains(POINTS, params={"r": radii}), radii > RADII)
    with pytest.raises(ValueError, match=r"has the shape \(5, 4\)"):
        GROWING.closest_point(POINTS, params={"r": np.ones((5, 4))})


def test_jax_parameters_and_errors(jax):
    def sdf(at, r):
        return GROWING.signed_distance(at, params={"r": r})

    points, radii = jax.numpy.asarray(POINTS), jax.numpy.arange(1.0, 5.0)
    assert_close(jax.jit(jax.vmap(sdf))(points, radii), radii[:, None] - RADII)
    assert_close(jax.jit(jax.grad(sdf))(points[0, 0], 2.0), -OUTWARD[0, 0])
    with pytest.raises(NotImplementedError, match="by params"):
        jax.grad(sdf, 1)(points[0, 0], 2.0)
    with pytest.raises(ValueError, match="must have the shape"):
        jax.jit(Circle((0, 0), 1).signed_distance)(points)
    with pytest.raises(ValueError, match="finite"):
        BALL.signed_distance(points / 0)
