"""A grid scheme for noise that differs by axis and by place, and for periodic axes. It knows no cost or λ.

    ∂ψ/∂t + b·∇ψ + Σ Tᵢ ∂ᵢ²ψ = kψ

is split, by Strang's rule, into transport along the drift's own paths and diffusion along each axis that has noise.
A Markov chain would add noise to an axis that has none, and here noise is control, so V would come out too cheap.
"""
