"""What the window knows. Panels and views listen to it, and never to each other."""
