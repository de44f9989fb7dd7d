// run: --global 131072 angles=zeros:131072 start=random:131072 steps=32 dt=0.05
// Swings a damped pendulum from each starting angle, by midpoint steps in double precision.
double pull(double angle, double speed) { return -sin(angle) - 0.1 * speed; }

__kernel void pendulum(__global double* angles, __global const double* start, int steps, double dt) {
  size_t i = get_global_id(0);
  double angle = 3.0 * start[i], speed = 0.0;
  for (int step = 0; step < steps; ++step) {
    double half_angle = angle + 0.5 * dt * speed, half_speed = speed + 0.5 * dt * pull(angle, speed);
    angle += dt * half_speed;
    speed += dt * pull(half_angle, half_speed);
  }
  angles[i] = angle;
}
