"""Stepping through the presets of a talk. The neighbours are solved ahead, so each appears whole and at once."""

from functools import partial

from PySide6.QtCore import QObject

from lab.document import Document, same_answer
from lab.experiments import experiment_of, finish
from lab.experiments.results import Result
from lab.scene.model import Scene
from widgets.shell.backstage import Backstage
from widgets.shell.library import Library
from widgets.shell.session import Session

NEIGHBOURS = (1, -1, 2)


class Deck(QObject):
    def __init__(self, session: Session, library: Library) -> None:
        super().__init__(session)
        self._session, self._library, self._backstage = session, library, Backstage(session, patient=True)
        self._solved: dict[Document, tuple[Scene, Result | None]] = {}
        session.leaving.connect(self._keep_result)
        session.opened.connect(self._look_ahead)
        self._look_ahead()

    @property
    def prepared(self) -> bool:
        return all(result for _, result in self._solved.values())

    def step(self, by: int) -> None:
        if document := self._neighbour(by):
            scene, result = self._solved.get(document, (document.scene, None))
            self._library.show(document, result if same_answer(scene, document.scene) else None)

    def _neighbour(self, by: int) -> Document | None:
        documents = self._library.documents
        place = documents.index(self._session.document) + by
        return documents[place] if 0 <= place < len(documents) else None

    def _keep_result(self) -> None:
        session = self._session
        if not (session.busy or session.fault):
            self._solved[session.document] = session.scene, session.result

    def _look_ahead(self) -> None:
        near = [document for document in map(self._neighbour, NEIGHBOURS) if document]
        self._solved = {document: held for document, held in self._solved.items() if document in near}
        for document in near:
            if document not in self._solved or not same_answer(self._solved[document][0], document.scene):
                self._solved[document] = held = document.scene, None
                self._backstage.start(
                    partial(finish, document.scene, vars(experiment_of(document.scene).result())),
                    partial(self._store, document, document.scene),
                    partial(lambda document, held: self._solved.get(document) is held, document, held),
                )

    def _store(self, document: Document, scene: Scene, result: Result) -> None:
        if document in self._solved:
            self._solved[document] = scene, result
