"""What all plots share: the page, axes in human units, colours and safe text."""
