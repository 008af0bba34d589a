# The closed 3-D primitives, side by side.
union:
  - box: {point_1: [-0.8, -0.8, -0.8], point_2: [0.8, 0.8, 0.8]}
  - sphere: {center: [3, 0, 0], radius: 1}
  - cylinder: {center: [6, 0, 0], radius: 0.8, height: 1.6}
  - torus: {center: [0, 3, 0], radius: 0.8, radius_tube: 0.35}
  - cone: {center: [3, 3, -0.8], radius: 1, height: 2}
  - elliptic_cylinder: {center: [6, 3, 0], a: 1.1, b: 0.5, height: 1.6}
  - tetrahedron: {center: [0, 6, -0.35], radius: 1.35}
  - triangular_prism: {center: [3, 6, 0], side: 1.8, height: 1.6}
  - iso_triangular_prism: {center: [6, 5, 0], base: 1.2, height: 2, height_prism: 1.6}
