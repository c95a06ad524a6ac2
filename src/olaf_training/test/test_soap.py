import torch

from olaf_training.soap import Soap


def fit(optimiser_type):
    """The error left in a linear map whose inputs are almost the same, and one always zero."""
    torch.manual_seed(0)
    wanted, layer = torch.randn(3, 8), torch.nn.Linear(8, 3)
    unused = layer.weight[:, 0].detach().clone()
    optimiser = optimiser_type(layer.parameters(), lr=0.02)
    for _ in range(1000):  # it takes a few hundred steps to forget the first large gradients
        inputs = torch.randn(64, 1) + 0.1 * torch.randn(64, 8)
        inputs[:, 0] = 0
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(layer(inputs), inputs @ wanted.T + 1).backward()
        optimiser.step()
    assert torch.allclose(layer.weight[:, 0], unused, atol=1e-3)
    return (layer.weight.detach() - wanted)[:, 1:].norm()


def test_it_learns_the_weak_directions_that_adam_is_slow_on():
    assert fit(Soap) < 0.1 * fit(torch.optim.Adam)
