/* global document */
const panel = document.querySelector('aside');

function select(event) {
  const id = event.target.closest('[data-show]')?.dataset.show;
  if (id === undefined) return;
  event.preventDefault();
  panel.replaceChildren(document.getElementById(id).content.cloneNode(true));
  panel.scrollTop = 0;
  for (const item of document.querySelectorAll('main [data-show]')) {
    item.classList.toggle('selected', item.dataset.show === id);
  }
}

document.addEventListener('click', select);
document.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' || event.key === ' ') select(event);
});
