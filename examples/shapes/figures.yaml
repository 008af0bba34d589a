# The closed 2-D primitives, side by side.
union:
  - rectangle: {point_1: [-1, -0.7], point_2: [1, 0.7]}
    name: rectangle
  - circle: {center: [2.5, 0], radius: 1}
    name: circle
  - ellipse: {center: [4.8, 0], major: 0.6, minor: 1.1}
    name: ellipse
  - triangle: {center: [0.2, 1.6], base: 2.2, height: 2}
    name: triangle
  - polygon: {points: [[2, 1.6], [5.4, 1.6], [5.4, 3.6], [3.7, 2.4], [2, 3.6]]}
    name: polygon
